"""How well the real program shares itself: what each load does to two quiet clients.

Every load gets its own Redis and workers. Each quiet client has a small world of its own. The
reader asks for a short path every 5 ms, and the editor edits and then asks every 20 ms.

A row gives their waits, and how many of their requests were refused or never answered; the
peak resident memory of a worker; and the client that `pathyard status` listed first, half way
through. Below it is what became of the load's own requests. A share of the CPU is the answers
that came while the load was being sent, times what such a job costs without other load, over
all the CPU time that the workers used meanwhile.
"""

import argparse
import concurrent.futures
import pathlib
import sys
import time

sys.dont_write_bytecode = True
sys.path.append(str(pathlib.Path(__file__).resolve().parents[1]))

from loads import LOADS, toggles  # noqa: E402
from rig.clients import QuietClient, Sender, Waits  # noqa: E402
from rig.service import Service  # noqa: E402
from rig.terrain import Body, Terrain  # noqa: E402

WAITS = "{:>8}{:>8}{:>8}{:>8}"
ROW = "{:<16}{:>32}{:>32}{:>10}  {}"


def short_path(world: str) -> Body:
    return {"op": "path", "world": world, "queries": [{"from": [0, 0], "to": [20, 9]}]}


def start_quiet_clients(service: Service, period: float) -> list[QuietClient]:
    for world in ("reader", "editor"):
        service.client.create(world, 64, 64)
        service.client.cost(world)
    read = [[short_path("reader")]]
    edit = [[each, short_path("editor")] for each in toggles("editor", [9, 4])]
    return [
        QuietClient("reader", read, period, service.server.socket),
        QuietClient("editor", edit, 4 * period, service.server.socket),
    ]


def busiest_client(service: Service, delay: float) -> str:
    time.sleep(delay)
    clients = service.status().get("clients")
    return str(clients[0]["client"]) if clients else "-"


def describe_waits(waits: Waits) -> str:
    return WAITS.format(*(f"{waits.ms(share):.1f}" for share in (0.5, 0.99, 1)), waits.refused)


def describe_sender(sender: Sender, answers_in_time: int, cpu_seconds: float) -> str:
    traffic = sender.traffic
    counts = {"sent": sender.sent, **sender.outcomes}
    if sender.unanswered:
        counts["unanswered" if traffic.reads else "not read"] = sender.unanswered
    text = f"    {traffic.name}: " + ", ".join(f"{n:,} {what}" for what, n in counts.items())
    if sender.last_reply:
        text += f"; last reply at {sender.last_reply:.2f} s"
    if traffic.job_cpu and cpu_seconds > 0:
        share = answers_in_time * traffic.job_cpu / cpu_seconds
        text += f"; {share:.0%} of the CPU, at {1e6 * traffic.job_cpu:,.0f} us a job"
    return text


def run(name: str, service: Service, seconds: float, patience: float) -> None:
    senders = [service.sender(traffic) for traffic in LOADS[name].prepare(service)]
    quiet = start_quiet_clients(service, LOADS[name].quiet_period)
    with concurrent.futures.ThreadPoolExecutor() as background:
        busiest = background.submit(busiest_client, service, seconds / 2)
        start, cpu_before = time.monotonic(), service.cpu_seconds()
        service.drive(senders, start, seconds)
        cpu_seconds = service.cpu_seconds() - cpu_before
        answers_in_time = [sender.outcomes["ok"] for sender in senders]
        service.drain(senders, start, seconds + patience)
    waits = [describe_waits(client.finish()) for client in quiet]
    print(ROW.format(name, *waits, service.peak_mib, busiest.result()))
    for sender, answers in zip(senders, answers_in_time):
        print(describe_sender(sender, answers, cpu_seconds))
    for status in service.exits():
        was_capped = service.peak_mib > service.cap_mib
        print("    a worker", "passed --cap-mib" if was_capped else f"exited with status {status}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="sharing",
        description=__doc__,
        epilog="loads:\n" + "\n".join(f"  {name:<17}{it.summary}" for name, it in LOADS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("program", type=pathlib.Path, help="the pathyard program")
    add("loads", nargs="*", default=list(LOADS), metavar="load", help="default: all")
    add("--map", type=pathlib.Path, help="a Moving AI map (default: a simulated one)")
    add("--seconds", type=float, default=20, help="how long a load is sent (default: 20)")
    add("--patience", type=float, default=300, help="seconds more for its replies (default: 300)")
    add("--cap-mib", type=int, default=3072, help="kill a worker that uses more (default: 3072)")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.loads if name not in LOADS]:
        parser.error(f"no load is named {unknown[0]}; --help lists them")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    columns = WAITS.format("p50", "p99", "worst", "refused")
    print(ROW.format("", "quiet reader, ms", "quiet editor, ms", "", "").rstrip())
    print(ROW.format("load", columns, columns, "peak MiB", "busiest"))
    for name in arguments.loads:
        terrain, settings = Terrain(arguments.map), LOADS[name].settings
        with Service(arguments.program.resolve(), terrain, settings, arguments.cap_mib) as service:
            service.start()
            run(name, service, arguments.seconds, arguments.patience)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
