"""The loads. Each prepares its worlds on a running service, and gives the traffic to play."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any

from rig.clients import Traffic
from rig.service import Service, Settings
from rig.terrain import LARGE_SIDE, SIDE, Body, edit


def toggles(world: str, cell: list[int]) -> list[Body]:
    """An edit that blocks a cell, and one that frees it."""
    return [edit(world, [{"do": "paint", "cells": [cell], "terrain": t}]) for t in (0, 1)]


def wading(name: str, cost: int) -> Body:
    """A profile that crosses walls at a cost. Uneven costs make builds and searches slow."""
    return {"do": "profile", "name": name, "costs": {"0": cost}}


def greedy(service: Service, paths: int, stream: str) -> Traffic:
    """A client that always has more jobs waiting than the workers take at once."""
    bodies = service.terrain.path_jobs(paths, output="cost")
    _, job_cpu = service.measure(bodies, window=max(4, 1024 // paths))
    window = max(300, 8192 // paths)
    return Traffic(f"{stream}-of-{paths}", bodies, stream, window=window, job_cpu=job_cpu)


def overload(
    service: Service, times: float = 3, paths: int = 16, clients: int = 1, **fields: Any
) -> list[Traffic]:
    jobs = service.terrain.path_jobs(paths)
    capacity, job_cpu = service.measure(jobs)
    jobs = [{**job, **fields} for job in jobs]
    return [Traffic("noisy", jobs, rate=times * capacity, clients=clients, job_cpu=job_cpu)]


def tiny_jobs(service: Service) -> list[Traffic]:
    """They come about as fast as Redis takes them, so a backlog stands in for a rate."""
    return [Traffic("noisy", service.terrain.path_jobs(1), window=100_000)]


def what_ifs(service: Service) -> list[Traffic]:
    changes = [[{"do": "profile", "name": "default", "costs": {"1": 2 + n}}] for n in range(128)]
    jobs = [service.terrain.path_job(2048, changes=each) for each in changes]
    return [Traffic("what-if", jobs, total=128)]


def address_space(service: Service) -> list[Traffic]:
    """The edit needs a few MiB, and takes them anew each time."""
    rings = [{"do": "paint", "circle": [512, 512, 500 - n], "terrain": n} for n in range(1, 9)]
    create = {"op": "world.create", "world": "new", "width": SIDE, "height": SIDE, "fill": 1}
    edits = [{**create, "changes": rings, "replace": True}]
    return [*what_ifs(service), Traffic("creator", edits, rate=20, total=200)]


def matrices(service: Service) -> list[Traffic]:
    cells = service.terrain.free_cells
    job = {"op": "matrix", "world": "map", "sources": cells(400), "targets": cells(10_000)}
    return [Traffic("matrix", [job], total=128)]


def builds(service: Service, **fields: Any) -> list[Traffic]:
    service.create("large", LARGE_SIDE, changes=[wading("a", 3), wading("b", 9)])
    jobs = [service.terrain.path_job(1, "large", profile=name, **fields) for name in "ab"]
    return [Traffic("first-query", jobs, total=2)]


def links(service: Service) -> list[Traffic]:
    """One request at a time: cheap paths, then an edit that makes the next one expensive."""
    terrain = service.terrain
    ends = enumerate(zip(terrain.free_cells(2048), terrain.free_cells(2048)))
    changes = [{"do": "link", "name": f"l{n}", "from": a, "to": b, "cost": 9} for n, (a, b) in ends]
    service.create("linked", changes=[wading("default", 9), *changes])
    paths = [terrain.path_job(1, "linked") for _ in range(20)]
    service.play(Traffic("warm", paths, window=1, total=len(paths)))
    walls = [[{"do": "paint", "circle": [*at, 6], "terrain": 0}] for at in terrain.free_cells(50)]
    bodies = [body for wall in walls for body in (*paths, edit("linked", wall))]
    return [Traffic("linked", bodies, window=1)]


def shared_field(service: Service) -> list[Traffic]:
    """Urgent jobs want the field that `bulk` is solving, while other jobs fill the CPUs."""
    service.create("large", LARGE_SIDE, changes=[wading("default", 9)])
    terrain = service.terrain
    service.client.ok(terrain.path_job(1, "large", mode="exact"))
    job = terrain.field_job(1, "large", format="heading", region=[0, 0, 8, 8])
    return [
        Traffic("urgent", [job], total=1, delay=0.1),
        Traffic("urgent-by-200-ms", [{**job, "deadline_ms": 200}], total=1, delay=0.1),
        Traffic("bulk", [job], "bulk", total=1),
        Traffic("busy", terrain.path_jobs(16), window=16, delay=0.05),
    ]


def switches(service: Service) -> list[Traffic]:
    area = {"do": "area", "name": "all", "rect": [0, 0, LARGE_SIDE, LARGE_SIDE], "penalty": 1}
    service.create("large", LARGE_SIDE, changes=[area])
    changes = [{"do": "switch", "name": "all", "active": n % 2 == 1} for n in range(5000)]
    return [Traffic("editor", [edit("large", changes)], total=1)]


def circles(service: Service) -> list[Traffic]:
    service.create("large", LARGE_SIDE)
    centres = [[4 * x, 4 * y] for x, y in service.terrain.free_cells(100_000)]
    changes = [{"do": "paint", "circle": [*at, 24], "terrain": at[0] % 7} for at in centres]
    return [Traffic("editor", [edit("large", changes)], total=1)]


def unread(service: Service) -> list[Traffic]:
    jobs = service.terrain.path_jobs(16, output="cells")
    return [Traffic("not-reading", jobs, rate=500, clients=9, reads=False)]


def edit_flood(service: Service) -> list[Traffic]:
    cells = service.terrain.free_cells(500)
    edits = [body for cell in cells for body in toggles("map", cell)]
    return [Traffic("editor", edits, rate=64_000)]


def field_room(service: Service) -> list[Traffic]:
    """Fields take 1 MiB each, and there is room for 64: the third bulk job runs out half way."""
    field_job = service.terrain.field_job
    return [
        Traffic("bulk", [field_job(26) for _ in range(3)], "bulk", window=1, total=3),
        Traffic("urgent", [field_job(1) for _ in range(8)], rate=2, total=8, delay=2),
    ]


def many_worlds(service: Service) -> list[Traffic]:
    forks = [{"op": "world.fork", "world": f"w{n}", "from": "map"} for n in range(200_000)]
    service.play(Traffic("forks", forks, window=5000, total=len(forks)))
    return [Traffic("lister", [{"op": "worlds"}], window=4)]


def shares(service: Service, stream: str) -> list[Traffic]:
    return [greedy(service, paths, stream) for paths in (4, 32, 256)]


def bulk_share(service: Service) -> list[Traffic]:
    return [greedy(service, 16, stream) for stream in ("jobs", "bulk")]


@dataclasses.dataclass(frozen=True)
class Load:
    summary: str
    prepare: Callable[[Service], list[Traffic]]
    settings: Settings = Settings()
    quiet_period: float = 0.005  # seconds between the quiet reader's requests


ONE_GIB = Settings(memory_limit="1GiB")
SMALL_REDIS = Settings(redis_maxmemory="64mb")
TWO_WORKERS = Settings(workers=2)

LOADS = {
    "idle": Load("only the quiet clients", lambda service: []),
    "noisy": Load("one client sends 3 times capacity", overload),
    "noisy-2": Load("the same, with two workers", overload, TWO_WORKERS),
    "tiny": Load("one client keeps up to 100,000 jobs of one path waiting", tiny_jobs),
    "hundred": Load("100 clients send 3 times capacity in all", partial(overload, clients=100)),
    # At their usual rate, the quiet clients would want more than a thousandth of the CPU.
    "thousand": Load(
        "1,000 do, and the quiet ones ask 40 times less often",
        partial(overload, clients=1000),
        quiet_period=0.2,
    ),
    "deadline-1.2": Load(
        "1.2 times capacity, with deadline_ms 200",
        partial(overload, times=1.2, paths=256, deadline_ms=200),
    ),
    "deadline-3": Load(
        "the same, at 3 times capacity", partial(overload, paths=256, deadline_ms=200)
    ),
    "deadline-small": Load(
        "the same, with jobs of 16 paths, not 256", partial(overload, deadline_ms=200)
    ),
    "what-ifs": Load("128 jobs that each change a terrain's cost, in 1 GiB", what_ifs, ONE_GIB),
    "matrices": Load("128 matrices of 400 x 10,000, in 1 GiB", matrices, ONE_GIB),
    "address-space": Load(
        "the what-ifs and edits, in 1.5 GiB of address space",
        address_space,
        Settings(address_space_mib=1536),
    ),
    "builds": Load("first queries for two profiles on a 4096 x 4096 world", builds),
    "builds-deadline": Load("the same, with deadline_ms 50", partial(builds, deadline_ms=50)),
    "links": Load("paths after edits, with 2,048 links", links),
    "shared-field": Load("an urgent field that bulk is already solving", shared_field),
    "switches": Load("an edit of 5,000 switches of a map-wide area", switches),
    "circles": Load("an edit of 100,000 circles", circles),
    "unread": Load("nine clients do not read, with Redis at 64 MiB", unread, SMALL_REDIS),
    "edit-flood": Load("64,000 edits a second, with Redis at 64 MiB", edit_flood, SMALL_REDIS),
    "field-room": Load(
        "urgent fields after bulk ran out of room", field_room, Settings(redis_maxmemory="128mb")
    ),
    "worlds": Load("listing 200,000 worlds", many_worlds),
    "shares": Load(
        "greedy clients with jobs of 4, 32 and 256 paths", partial(shares, stream="jobs")
    ),
    "shares-2": Load("the same, with two workers", partial(shares, stream="jobs"), TWO_WORKERS),
    "bulk-shares": Load("the same clients on bulk", partial(shares, stream="bulk")),
    "bulk-shares-2": Load(
        "the same, with two workers", partial(shares, stream="bulk"), TWO_WORKERS
    ),
    "bulk-and-jobs": Load("a greedy client on each of jobs and bulk", bulk_share),
}
