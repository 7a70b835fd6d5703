"""The cases. Each starts the services that it needs, and prints a table."""

import contextlib
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from instances import WALLS, Cost, Instances, Usage, fork, long_job, once, walls
from rig.clients import QuietClient
from rig.service import MIB, Service
from rig.terrain import LARGE_SIDE, edit

# Takes the fields of a Settings, and gives a running service.
Serve = Callable[..., contextlib.AbstractContextManager[Service]]

MANY = 3000  # instances
JOBS = 4000  # in a measurement
STEADY_RATE = 300  # jobs a second, which two cores carry even if every worker repairs every edit
AMPLE_CACHE = "3GiB"

COST_COLUMNS = "worker us", "ratio", "Redis us", "jobs/s", "builds", "handed", "helped", "MiB"


def row(label: str, *cells: Any) -> None:
    print(f"  {label:<26}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


def cost_row(label: str, cost: Cost, baseline: Cost, *more: Any) -> None:
    job = cost.job
    cpu = f"{job.worker_us:,.0f}", f"{job.worker_us / baseline.job.worker_us:.2f}"
    counts = (f"{count:.3f}" for count in (job.builds, job.handed_over, job.helped))
    rate, memory = f"{cost.jobs_a_second:,.0f}", f"{cost.resident_mib:,.0f}"
    row(label, *cpu, f"{job.redis_us:,.0f}", rate, *counts, memory, *more)


def warm_cost(service: Service, count: int) -> Cost:
    instances = Instances(service, count)
    instances.ask_each()
    instances.ask(JOBS // 4)
    return instances.ask(JOBS)


def active(serve: Serve, counts: list[int], **settings: Any) -> None:
    """An instance's memory is the worker's growth since one instance, over those that it added.
    It is not given if the cache could not hold them all."""
    row("instances", *COST_COLUMNS, "MiB each", "Redis MiB")
    with serve(**settings) as service:
        one = warm_cost(service, 1)
        cost_row("1", one, one, "", redis_mib(service))
    for count in counts:
        with serve(**settings) as service:
            cost = warm_cost(service, count)
            each = (cost.resident_mib - one.resident_mib) / (count - 1)
            size = "evicted" if service.metric("cache_evictions_total") else f"{each:.3f}"
            cost_row(f"{count:,}", cost, one, size, redis_mib(service))


def small_cache(serve: Serve) -> None:
    row("cache", *COST_COLUMNS, "cache MiB")
    with serve(cache_size=AMPLE_CACHE) as service:
        warm = warm_cost(service, MANY)
        need = service.metric("cache_bytes") / MIB
        assert not service.metric("cache_evictions_total"), f"they need over {AMPLE_CACHE}"
    cost_row("all that they need", warm, warm, round(need))
    for label, share in ("3/4", 0.75), ("1/2", 0.5), ("1/4", 0.25):
        size = round(share * need)
        with serve(cache_size=f"{size}MiB") as service:
            cost_row(label, warm_cost(service, MANY), warm, size)


def edited(serve: Serve, jobs: int, rate: float = math.inf) -> None:
    row("workers", *COST_COLUMNS, "MiB ratio")
    costs: list[Cost] = []
    for workers in 1, 2, 4:
        with serve(workers=workers) as service:
            instances = Instances(service, 300)
            instances.ask_each(times=4)
            costs.append(instances.edit_and_ask(jobs, rate))
        memory = costs[-1].resident_mib / costs[0].resident_mib
        cost_row(str(workers), costs[-1], costs[0], f"{memory:.2f}")


def more_workers(serve: Serve, count: int, workers: int) -> None:
    row("workers", *COST_COLUMNS, "MiB ratio")
    costs: list[Cost] = []
    for each in 1, workers:
        with serve(workers=each) as service:
            costs.append(warm_cost(service, count))
        memory = costs[-1].resident_mib / costs[0].resident_mib
        cost_row(str(each), costs[-1], costs[0], f"{memory:.2f}")


def busy_world(serve: Serve) -> None:
    """The less busy worker has half of the CPU time, if they split the work evenly."""
    row("workers", *COST_COLUMNS, "less busy")
    costs: list[Cost] = []
    for workers in 1, 2:
        with serve(workers=workers) as service:
            instances = Instances(service, 1)
            instances.ask(JOBS // 4)
            before = service.cpu_seconds_of_each()
            costs.append(instances.ask(2 * JOBS, window=512))
            used = [now - then for now, then in zip(service.cpu_seconds_of_each(), before)]
        cost_row(str(workers), costs[-1], costs[0], f"{min(used) / sum(used):.0%}")


def start_first(service: Service) -> None:
    for old in service.workers[:]:
        service.add_worker()
        service.remove_worker(old)


def stop_first(service: Service) -> None:
    for old in service.workers[:]:
        service.remove_worker(old)
        service.add_worker()


def both_at_once(service: Service) -> None:
    (old,) = service.workers
    old.process.terminate()
    service.add_worker()
    service.remove_worker(old)


def restart(serve: Serve) -> None:
    row("restart", "p50 ms", "p99 ms", "worst ms", "refused", "seconds")
    ways: list[tuple[str, int, Callable[[Service], None]]] = [
        ("none", 1, lambda service: time.sleep(1)),
        ("1 worker, new one first", 1, start_first),
        ("2 workers, old one first", 2, stop_first),
        ("1 worker, both at once", 1, both_at_once),
    ]
    for label, workers, replace_workers in ways:
        with serve(workers=workers) as service:
            service.create("large", LARGE_SIDE)
            jobs = [long_job(service.terrain, "large", LARGE_SIDE) for _ in range(200)]
            service.play(once(jobs))
            client = QuietClient("game", [[job] for job in jobs], 0.01, service.server.socket)
            time.sleep(1)
            start = time.monotonic()
            replace_workers(service)
            seconds = time.monotonic() - start
            time.sleep(1.5)
            waits = client.finish()
        percentiles = (f"{waits.ms(share):.1f}" for share in (0.5, 0.99, 1))
        row(label, *percentiles, waits.refused, f"{seconds:.1f}")


def fifth_worker(serve: Serve) -> None:
    """Builds after it starts, over those that all the instances took at first. The new worker's
    share is a fifth."""
    row("instances", "on the new", "on others")
    with serve(workers=4) as service:
        instances = Instances(service, 300)
        unbuilt = service.metric("cache_builds_total")
        instances.ask_each(rate=STEADY_RATE)
        whole = service.metric("cache_builds_total") - unbuilt
        instances.ask_each(times=12, rate=1000)
        before = service.metric("cache_builds_total")
        new = service.add_worker()
        instances.ask_each(times=12, rate=1000)
        on_new = new.metric("cache_builds_total")
        on_others = service.metric("cache_builds_total") - before - on_new
        row(str(len(instances.names)), f"{on_new / whole:.0%}", f"{on_others / whole:.0%}")


def idle(serve: Serve, seconds: float = 4) -> None:
    row("partitions", "threads", "conns", "worker CPU", "Redis CPU", "MiB")
    for partitions in 1, 64:
        with serve(partitions=partitions) as service:
            time.sleep(1)
            before = Usage.of(service)
            time.sleep(seconds)
            usage = Usage.of(service).since(before, seconds)
            shares = (f"{us / 1e6:.1%}" for us in (usage.worker_us, usage.redis_us))
            threads = service.workers[0].status("Threads")
            # This program has one connection of its own.
            connections = service.server.redis.info()["connected_clients"] - 1
            row(str(partitions), threads, connections, *shares, round(service.resident_mib()))


def redis_mib(service: Service) -> str:
    return f"{service.server.redis.info()['used_memory'] / MIB:,.1f}"


def memory_row(label: str, service: Service) -> None:
    row(label, f"{service.resident_mib():,.0f}", f"{service.peak_mib:,}", redis_mib(service))


def unqueried(serve: Serve, count: int = 100_000) -> None:
    """The history fills several times meanwhile, so the peak includes writing checkpoints."""
    row("instances", "worker MiB", "its peak", "Redis MiB")
    with serve() as service:
        memory_row("0", service)
        Instances(service, count)
        memory_row(f"{count:,}", service)


def churn(serve: Serve) -> None:
    row("instances so far", "worker MiB", "its peak", "Redis MiB")
    with serve() as service:
        terrain = service.terrain
        for made in range(100, 100_001, 100):
            names = [f"instance-{n}" for n in range(made - 100, made)]
            bodies = [fork(name, []) for name in names]
            bodies += [edit(name, [wall]) for name in names for wall in walls(terrain, WALLS)]
            service.play(once(bodies + [long_job(terrain, name) for name in names[:2]], math.inf))
            service.play(once([{"op": "world.delete", "world": name} for name in names], math.inf))
            if made % 10_000 == 0:
                memory_row(f"{made:,}", service)


CASES: dict[str, tuple[str, Callable[[Serve], None]]] = {
    "instances": ("1 and 3,000 active instances", partial(active, counts=[MANY])),
    "cache": ("3,000 instances, with a cache that is too small", small_cache),
    "edits": ("300 instances, an edit before each job, flat out", partial(edited, jobs=2400)),
    "edits-steady": (
        f"the same, at {STEADY_RATE} jobs a second",
        partial(edited, jobs=1200, rate=STEADY_RATE),
    ),
    "workers": ("3,000 instances on four workers", partial(more_workers, count=MANY, workers=4)),
    "busy": ("one instance, with 512 jobs in flight", busy_world),
    "restart": ("a rolling restart, with a job every 10 ms on a 4096 x 4096 world", restart),
    "fifth": ("the instances that are built again when a fifth worker joins", fifth_worker),
    "idle": ("a worker with nothing to do", idle),
    "sizing": (
        f"1,000 and 10,000 active instances, with a cache of {AMPLE_CACHE}",
        partial(active, counts=[1000, 10_000], cache_size=AMPLE_CACHE),
    ),
    "unqueried": ("the memory of 100,000 instances that get no jobs", unqueried),
    "churn": ("100,000 instances made and deleted, with a million edits (slow)", churn),
}
DEFAULT_CASES = [name for name in CASES if name != "churn"]
