"""How the real program scales with instances, workers and partitions.

An instance is a fork of the map with ten 4 x 4 walls at random free cells. A job is four long
paths on a random instance. Every row gets its own Redis and workers, with default settings
unless its case says otherwise.

`worker us` and `Redis us` are the CPU time of all workers, and of Redis, for one job and any edit
before it. `ratio` is the first of those over that of the table's first row. `builds`, `handed`
and `helped` count, for one job, the search structures built or repaired (a world has several),
the jobs handed over to their world's home, and those that another worker helped with. `MiB` is
the resident memory of all workers.
"""

import argparse
import contextlib
import pathlib
import sys
import time
from collections.abc import Iterator
from typing import Any

sys.dont_write_bytecode = True
sys.path.append(str(pathlib.Path(__file__).resolve().parents[1]))

from rig.service import Service, Settings  # noqa: E402
from rig.terrain import Terrain  # noqa: E402

from cases import CASES, DEFAULT_CASES  # noqa: E402


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scaling",
        description=__doc__,
        epilog="cases:\n" + "\n".join(f"  {name:<14}{it[0]}" for name, it in CASES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("program", type=pathlib.Path, help="the pathyard program")
    add("cases", nargs="*", default=DEFAULT_CASES, metavar="case", help="default: all but churn")
    add("--map", type=pathlib.Path, help="a Moving AI map (default: a simulated one)")
    add("--cap-mib", type=int, default=4096, help="kill a worker that uses more (default: 4096)")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.cases if name not in CASES]:
        parser.error(f"no case is named {unknown[0]}; --help lists them")
    return arguments


def main() -> None:
    arguments = parse_arguments()

    @contextlib.contextmanager
    def serve(**settings: Any) -> Iterator[Service]:
        # A new Terrain starts its random numbers again, so rows get the same walls and jobs.
        program, terrain = arguments.program.resolve(), Terrain(arguments.map)
        with Service(program, terrain, Settings(**settings), arguments.cap_mib) as service:
            service.start()
            yield service

    for name in arguments.cases:
        summary, run = CASES[name]
        print(f"{name}: {summary}")
        start = time.monotonic()
        run(serve)
        print(f"  ({time.monotonic() - start:.0f} s)\n", flush=True)


if __name__ == "__main__":
    main()
