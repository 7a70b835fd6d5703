"""Instances of the map, the requests that they get, and what those cost."""

import dataclasses
import math
import time

from rig.clients import Traffic
from rig.processes import cpu_seconds
from rig.service import Service
from rig.terrain import SIDE, Body, Terrain, edit

WALLS = 10  # in a new instance
PATHS = 4  # in a job
WINDOW = 32  # requests in flight, when they are sent flat out


def long_job(terrain: Terrain, world: str, side: int = SIDE) -> Body:
    """Paths between random free cells that are at least half the world's side apart."""
    queries: list[Body] = []
    while len(queries) < PATHS:
        start, goal = terrain.free_cell(side), terrain.free_cell(side)
        if math.dist(start, goal) >= side / 2:
            queries.append({"from": start, "to": goal})
    return {"op": "path", "world": world, "queries": queries}


def walls(terrain: Terrain, count: int) -> list[Body]:
    return [{"do": "paint", "rect": [*at, 4, 4], "terrain": 0} for at in terrain.free_cells(count)]


def fork(world: str, changes: list[Body]) -> Body:
    return {"op": "world.fork", "world": world, "from": "map", "changes": changes}


def once(bodies: list[Body], window: float = WINDOW, rate: float = math.inf) -> Traffic:
    return Traffic("game", bodies, window=window, rate=rate, total=len(bodies))


@dataclasses.dataclass(frozen=True)
class Usage:
    """Running totals of all workers and of Redis, or their increase for each job or second."""

    worker_us: float
    redis_us: float
    builds: float
    handed_over: float
    helped: float

    @staticmethod
    def of(service: Service) -> "Usage":
        return Usage(
            1e6 * service.cpu_seconds(),
            1e6 * cpu_seconds(service.server.process),
            service.metric("cache_builds_total"),
            service.metric("jobs_handed_over_total"),
            service.metric("jobs_helped_total"),
        )

    def since(self, before: "Usage", per: float) -> "Usage":
        pairs = zip(dataclasses.astuple(self), dataclasses.astuple(before))
        return Usage(*((now - then) / per for now, then in pairs))


@dataclasses.dataclass(frozen=True)
class Cost:
    """Of one job, with the memory of all workers afterwards."""

    job: Usage
    jobs_a_second: float
    resident_mib: float


class Instances:
    """Forks of the map, each with walls of its own."""

    def __init__(self, service: Service, count: int) -> None:
        self.service, self.terrain = service, service.terrain
        self.names = [f"instance-{n}" for n in range(count)]
        for first in range(0, count, 1000):
            names = self.names[first : first + 1000]
            service.play(once([fork(name, walls(self.terrain, WALLS)) for name in names], math.inf))

    def ask_each(self, times: int = 1, rate: float = math.inf) -> None:
        names = self.terrain.chance.sample(self.names * times, len(self.names) * times)
        self.service.play(once([long_job(self.terrain, name) for name in names], rate=rate))

    def ask(self, jobs: int, window: int = WINDOW) -> Cost:
        """Jobs on random instances, flat out."""
        bodies = [long_job(self.terrain, name) for name in self._pick(jobs)]
        return self._cost(once(bodies, window), jobs)

    def edit_and_ask(self, jobs: int, rate: float = math.inf) -> Cost:
        """Each job follows a new wall in its instance, without waiting for that edit's reply."""
        bodies: list[Body] = []
        for name in self._pick(jobs):
            bodies += edit(name, walls(self.terrain, 1)), long_job(self.terrain, name)
        return self._cost(once(bodies, rate=2 * rate), jobs)

    def _pick(self, count: int) -> list[str]:
        return self.terrain.chance.choices(self.names, k=count)

    def _cost(self, traffic: Traffic, jobs: int) -> Cost:
        before, start = Usage.of(self.service), time.monotonic()
        self.service.play(traffic)
        rate = jobs / (time.monotonic() - start)
        return Cost(Usage.of(self.service).since(before, jobs), rate, self.service.resident_mib())
