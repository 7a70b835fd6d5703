"""A private Redis and workers, and what can be measured of them from outside."""

import contextlib
import dataclasses
import json
import math
import os
import pathlib
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from typing import Any

from clients import Sender, Traffic
from harness import Client, RedisServer, Worker, clean_environment, wait_until
from terrain import SIDE, Body, Terrain

MIB = 1 << 20
TICK = 0.002  # seconds between a sender's turns


@dataclasses.dataclass(frozen=True)
class Settings:
    """Whatever is not given keeps its default."""

    workers: int = 1
    memory_limit: str | None = None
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
        self.workers: list[Worker] = []

    def start(self) -> None:
        folder = pathlib.Path(self.enter_context(tempfile.TemporaryDirectory(prefix="yard-")))
        self.server = RedisServer(folder, "--maxmemory", self.settings.redis_maxmemory)
        self.callback(self.server.stop)
        self.server.start()
        self.client = Client(self.server.redis)
        for n in range(self.settings.workers):
            self._start_worker(folder / f"worker-{n}.log")
        wait_until(lambda: len(self.status()["workers"]) == len(self.workers), "the workers")
        stopping = threading.Event()
        watcher = threading.Thread(target=self._watch_memory, args=[stopping])
        watcher.start()
        self.callback(watcher.join)
        self.callback(stopping.set)
        self.create("map")
        self.play(Traffic("warm", self.terrain.path_jobs(16), window=16, total=64))

    def create(self, world: str, side: int = SIDE, **fields: Any) -> None:
        body = {"op": "world.create", "world": world, "width": side, "height": side, **fields}
        self.client.ok(body, self.terrain.repeated(side))

    def sender(self, traffic: Traffic) -> Sender:
        return self.enter_context(contextlib.closing(Sender(traffic, self.server.socket)))

    def play(self, traffic: Traffic, seconds: float = 0) -> int:
        """Plays `traffic` alone until all of it is answered, and gives the number of requests."""
        sender, start = self.sender(traffic), time.monotonic()
        self.drive([sender], start, seconds)
        self.drain([sender], start, math.inf)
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
        stats = [self._proc(worker, "stat").rpartition(")")[2].split() for worker in self.workers]
        return sum(int(ticks) for stat in stats for ticks in stat[11:13]) / os.sysconf("SC_CLK_TCK")

    def _start_worker(self, log: pathlib.Path) -> None:
        limit = self.settings.memory_limit
        environment = {"PATHYARD_MEMORY_LIMIT": limit} if limit else {}
        with address_space(self.settings.address_space_mib):
            worker = Worker(self.program, self.server.url, log, None, environment=environment)
        self.callback(worker.kill)
        self.workers.append(worker)

    def _watch_memory(self, stopping: threading.Event) -> None:
        while not stopping.wait(0.05):
            for worker in self.workers:
                if peak := self._proc(worker, "status").partition("VmHWM:")[2]:
                    mib = int(peak.split()[0]) >> 10
                    self.peak_mib = max(self.peak_mib, mib)
                    if mib > self.cap_mib:
                        worker.process.kill()

    @staticmethod
    def _proc(worker: Worker, name: str) -> str:
        """A file of the worker's in /proc, or nothing if it has ended."""
        try:
            return pathlib.Path(f"/proc/{worker.process.pid}/{name}").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return ""
