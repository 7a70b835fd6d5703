"""A private Redis and workers, and ways to play traffic to them."""

import contextlib
import dataclasses
import json
import math
import pathlib
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from typing import Any

from harness import Client, RedisServer, clean_environment, wait_until
from rig.clients import Sender, Traffic
from rig.processes import WatchedWorker, cpu_seconds
from rig.terrain import SIDE, Body, Terrain

MIB = 1 << 20
TICK = 0.002  # seconds between a sender's turns


@dataclasses.dataclass(frozen=True)
class Settings:
    """Whatever is not given keeps its default."""

    workers: int = 1
    memory_limit: str | None = None
    cache_size: str | None = None
    partitions: int = 1  # only the first, `main`, has worlds
    address_space_mib: int | None = None
    redis_maxmemory: str = "0"


@contextlib.contextmanager
def address_space(mib: int | None) -> Iterator[None]:
    """Limits the processes that are started meanwhile, as `ulimit -v` does."""
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (mib * MIB if mib else soft, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


class Service(contextlib.ExitStack):
    """Serves `terrain` as the world `map`. A worker that passes `cap_mib` is killed."""

    def __init__(
        self, program: pathlib.Path, terrain: Terrain, settings: Settings, cap_mib: int
    ) -> None:
        super().__init__()
        self.program, self.terrain, self.settings = str(program), terrain, settings
        self.cap_mib = cap_mib
        self.peak_mib = 0  # resident, of the largest worker
        self.workers: list[WatchedWorker] = []
        self._started = 0  # workers, with those that have been stopped

    def start(self) -> None:
        folder = pathlib.Path(self.enter_context(tempfile.TemporaryDirectory(prefix="yard-")))
        self.server = RedisServer(folder, "--maxmemory", self.settings.redis_maxmemory)
        self.callback(self.server.stop)
        self.server.start()
        self.client = Client(self.server.redis)
        for _ in range(self.settings.workers):
            self.add_worker()
        wait_until(lambda: len(self.status()["workers"]) == len(self.workers), "the workers")
        stopping = threading.Event()
        watcher = threading.Thread(target=self._watch_memory, args=[stopping])
        watcher.start()
        self.callback(watcher.join)
        self.callback(stopping.set)
        self.create("map")
        self.play(Traffic("warm", self.terrain.path_jobs(16), window=16, total=64))

    def add_worker(self) -> WatchedWorker:
        """Starts one, and waits until it reports ready."""
        settings = self.settings
        sizes = {
            "PATHYARD_MEMORY_LIMIT": settings.memory_limit,
            "PATHYARD_CACHE_SIZE": settings.cache_size,
        }
        environment = {name: size for name, size in sizes.items() if size}
        partitions = ["main", *(f"p{n}" for n in range(1, settings.partitions))]
        self._started += 1
        log = self.server.folder / f"worker-{self._started}.log"
        with address_space(settings.address_space_mib):
            worker = WatchedWorker(self.program, self.server.url, log, partitions, environment)
        self.callback(worker.kill)
        self.workers.append(worker)
        wait_until(worker.is_ready, "a worker to be ready")
        return worker

    def remove_worker(self, worker: WatchedWorker) -> None:
        """Drains it, and waits until it has gone."""
        worker.stop()
        self.workers.remove(worker)

    def create(self, world: str, side: int = SIDE, **fields: Any) -> None:
        body = {"op": "world.create", "world": world, "width": side, "height": side, **fields}
        self.client.ok(body, self.terrain.repeated(side))

    def sender(self, traffic: Traffic) -> Sender:
        return self.enter_context(contextlib.closing(Sender(traffic, self.server.socket)))

    def play(self, traffic: Traffic, seconds: float = 0) -> int:
        """Plays `traffic` alone until all of it is answered, and gives the number of requests."""
        with contextlib.closing(Sender(traffic, self.server.socket)) as sender:
            start = time.monotonic()
            self.drive([sender], start, seconds)
            self.drain([sender], start, math.inf)
        assert not self.exits(), f"a worker ended, with a peak of {self.peak_mib} MiB"
        assert sender.outcomes["ok"] == sender.sent, sender.outcomes
        return sender.sent

    def measure(self, bodies: list[Body], window: int = 128) -> tuple[float, float]:
        """The workers' capacity for such jobs, in jobs a second, and the CPU seconds of one."""
        start, cpu = time.monotonic(), self.cpu_seconds()
        jobs = self.play(Traffic("measure", bodies, window=window), seconds=1)
        return jobs / (time.monotonic() - start), (self.cpu_seconds() - cpu) / jobs

    def drive(self, senders: list[Sender], start: float, seconds: float) -> None:
        """Sends and reads until `seconds` after `start`."""
        while (elapsed := time.monotonic() - start) < seconds:
            for sender in senders:
                sender.send(elapsed)
                sender.read(elapsed)
            time.sleep(TICK)

    def drain(self, senders: list[Sender], start: float, seconds: float) -> None:
        """Finishes what the senders have begun, or gives up `seconds` after `start`."""
        while (elapsed := time.monotonic() - start) < seconds and not self.exits():
            if all(sender.is_done() for sender in senders):
                return
            for sender in senders:
                if sender.traffic.total < math.inf:
                    sender.send(elapsed)
                sender.read(elapsed)
            time.sleep(TICK)

    def status(self) -> Any:
        command = [self.program, "status", "--json", "--redis", self.server.url]
        return json.loads(subprocess.check_output(command, env=clean_environment()))

    def exits(self) -> list[int]:
        """The exit status of each worker that has ended."""
        return [code for worker in self.workers if (code := worker.process.poll()) is not None]

    def cpu_seconds(self) -> float:
        """User and system time of the workers that are running."""
        return sum(self.cpu_seconds_of_each())

    def cpu_seconds_of_each(self) -> list[float]:
        return [cpu_seconds(worker.process) for worker in self.workers]

    def resident_mib(self) -> float:
        return sum(worker.status("VmRSS") for worker in self.workers) / 1024

    def metric(self, name: str) -> float:
        return sum(worker.metric(name) for worker in self.workers)

    def _watch_memory(self, stopping: threading.Event) -> None:
        while not stopping.wait(0.05):
            for worker in self.workers[:]:
                mib = worker.status("VmHWM") >> 10
                self.peak_mib = max(self.peak_mib, mib)
                if mib > self.cap_mib:
                    worker.process.kill()
