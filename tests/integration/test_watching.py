"""What operators see: the busiest clients and worlds, slow jobs, and warnings."""

import json
import random
import re
import shlex
import urllib.request

import pytest
from harness import Client, free_port, path_job, slow_job, wait_until, wall


def named(server, name):
    client = Client(server.redis)
    client.name = name
    return client


def add_jobs(server, names, stream="jobs", body=json.dumps(path_job("keep"))):
    """Adds a job for each name, and returns their stream IDs."""
    pipeline = server.redis.pipeline(transaction=False)
    for name in names:
        pipeline.xadd(f"pathyard:{{main}}:{stream}", {"client": name, "id": "1", "body": body})
    return pipeline.execute()


def events(worker, event):
    lines = [line for line in worker.log().splitlines() if f'event="{event}"' in line]
    return [dict(field.split("=", 1) for field in shlex.split(line)) for line in lines]


@pytest.fixture
def status(server, run):
    return lambda: json.loads(run("status", "--json", "--redis", server.url))


@pytest.fixture
def watch(server, start_worker):
    """watch(**settings) starts a worker, whose metric(name) maps a series' last label to its
    value."""

    def start(**settings):
        port = free_port()
        worker = start_worker(
            server.url,
            arguments=["--http", f"127.0.0.1:{port}"],
            environment={f"PATHYARD_{name.upper()}": value for name, value in settings.items()},
        )
        worker.wait_for_log("serving")

        def metric(name):
            page = urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
            series = re.findall(rf'^pathyard_{name}(?:{{.*"(.*)"}})? (\S+)$', page, re.MULTILINE)
            return {label: float(value) for label, value in series}

        worker.metric = metric
        return worker

    return start


def by_client(status, measure):
    return {row["client"]: row[measure] for row in status["clients"]}


def await_beats(client, status):
    """Returns once the worker has looked at all that happened before."""
    for _ in range(2):
        done = status()["workers"][0]["jobs_done"]
        client.ok({"op": "worlds"})
        wait_until(lambda: status()["workers"][0]["jobs_done"] > done, "a heartbeat")


def test_status_counts_each_clients_jobs_with_no_worker(server, status, run):
    assert status()["clients"] == []
    add_jobs(server, [f"one-off-{i}" for i in range(600)] + ["noisy"] * 700 + ["quiet"] * 2)
    add_jobs(server, ["noisy"] * 5 + ['\x1b[2J"bad\n'] * 900, "bulk")
    clients = status()["clients"]
    assert clients[:2] == [
        {"client": "noisy", "queued": 705, "cpu_ms": 0, "unread_bytes": 0},
        {"client": "quiet", "queued": 2, "cpu_ms": 0, "unread_bytes": 0},
    ]
    text = run("status", "--redis", server.url)
    assert re.search(r"noisy +0 ms +705 +0 B\n", text) and "bad" not in text and len(clients) < 25


def test_jobs_that_are_set_aside_are_queued_but_not_in_hand(server, status):
    key = "pathyard:{main}:jobs"
    server.redis.hset("pathyard:{main}:state", "epoch", "first")
    ids = add_jobs(server, ["quiet"] + ["noisy"] * 9 + ["quiet"])
    server.redis.xgroup_create(key, "workers", "0")
    server.redis.xreadgroup("workers", "a-worker", {key: ">"}, count=8)
    server.redis.xclaim(key, "workers", "waiting/noisy", 0, ids[3:8], justid=True)
    found = status()
    assert (found["jobs"]["length"], found["jobs"]["in_hand"]) == (11, 3)
    assert by_client(found, "queued") == {"noisy": 9, "quiet": 2}


def test_cpu_time_is_summed_over_workers(server, watch, status):
    workers = [watch(), watch()]
    heavy, light = named(server, "heavy"), named(server, "light")
    light.create("keep")
    light.ok(path_job("keep", count=2000))  # over a millisecond, so that it is listed
    heavy.ok(slow_job(heavy, 16))

    def has_used_both():
        heavy.ok({"op": "info", "world": "slow"})  # it needs no structures, so it has no home
        return all("heavy" in worker.metric("client_cpu_seconds") for worker in workers)

    wait_until(has_used_both, "a job on each worker")

    def agrees():
        seconds = sum(worker.metric("client_cpu_seconds")["heavy"] for worker in workers)
        found = status()
        cpu_ms = by_client(found, "cpu_ms")
        return "light" in cpu_ms and abs(cpu_ms.get("heavy", -9) - 1000 * seconds) <= 1 and found

    found = wait_until(agrees, "the heartbeats")
    assert [row["client"] for row in found["clients"]] == ["heavy", "light"]
    assert found["busiest_worlds"][0] == {"world": "slow", "cpu_ms": found["clients"][0]["cpu_ms"]}
    assert found["worlds"] == 2


def test_a_job_shows_before_it_ends(server, watch, status):
    watch(drain_time="0s")
    client = named(server, "endless")
    client.send(slow_job(client))
    wait_until(lambda: by_client(status(), "cpu_ms").get("endless", 0) > 100, "its CPU time")
    assert by_client(status(), "queued") == {"endless": 1}


def test_a_client_that_does_not_read_shows_among_busier_ones(server, watch, status):
    worker = watch()
    deaf = named(server, "deaf")
    deaf.create("keep", 1000, 3)
    add_jobs(server, [f"other-{i}" for i in range(30)], body=json.dumps(slow_job(deaf, 1)))
    for _ in range(4):
        deaf.send(path_job("keep", goal=(999, 0), count=20, output="cells"))
    wait_until(lambda: deaf.unread() == 4, "the replies")
    size = sum(map(len, server.redis.lrange(deaf.key("reply:deaf"), 0, -1)))
    assert by_client(status(), "unread_bytes")["deaf"] == pytest.approx(size, rel=0.05)
    wait_until(lambda: worker.metric("client_unread_bytes").get("deaf", 0) > size / 2, "a count")
    worker.stop()
    server.redis.lpop(deaf.key("reply:deaf"), 3)
    assert by_client(status(), "unread_bytes")["deaf"] == pytest.approx(size / 4, rel=0.05)


def test_passing_clients_do_not_add_labels_without_end(server, watch):
    worker = watch()
    named(server, "maker").create("keep")
    seen = set()
    for turn in range(8):
        job = json.dumps(path_job("keep", count=4 ** min(turn, 4) * (turn + 1)))
        add_jobs(server, [f"client-{turn}-{i}" for i in range(10)], body=job)
        wait_until(lambda: worker.metric("job_seconds_count")["path"] == 10 * (turn + 1), "jobs")
        seconds = worker.metric("client_cpu_seconds")
        assert len(seconds) <= 11
        assert sum(seconds.values()) == pytest.approx(worker.metric("work_seconds_total")["path"])
        seen |= set(seconds)
    assert "(other)" in seen and 10 < len(seen) <= 17


def test_a_slow_job_is_logged_and_a_flood_of_them_is_not(server, watch):
    client = named(server, "planner")
    first = watch(slow_job="1h")
    job = slow_job(client, 5)
    client.ok(job)
    first.stop()
    assert not events(first, "slow job")

    add_jobs(server, ["noisy"] * 500, body='{"op":"worlds"}')
    worker = watch(slow_job="1ms")
    wait_until(lambda: worker.metric("slow_jobs_total")["main"] >= 400, "the backlog")
    server.redis.xadd(client.key("jobs"), {"client": "quiet", "id": "1", "body": json.dumps(job)})
    worker.wait_for_log('client="quiet"')
    fields = {"client": "planner", "id": 'a" b="c\nd', "body": json.dumps(job)}
    server.redis.xadd(client.key("bulk"), fields)
    worker.wait_for_log('client="planner"')
    lines = events(worker, "slow job")
    [line] = [line for line in lines if line["client"] == "planner"]
    assert (line["world"], line["op"], line["stream"]) == ("slow", "path", "bulk")
    assert (line["queries"], line["outcome"], line["id"]) == ("5", "ok", 'a" b="c\\u000ad')
    assert int(line["cpu_ms"]) >= 1 and int(line["waited_ms"]) <= int(line["total_ms"])
    assert 5 < len(lines) < 50


def cluttered(client, name):
    chance = random.Random(name)
    walls = [wall(chance.randrange(1, 255), chance.randrange(1, 255), 1, 1) for _ in range(300)]
    client.create(name, 256, 256, changes=walls)


@pytest.mark.parametrize("is_edited", [False, True])
def test_only_a_cache_that_rebuilds_is_thrashing(server, watch, status, run, is_edited):
    worker = watch(cache_size="1MiB", lease="1s")
    client = Client(server.redis)
    worlds = [f"world-{i}" for i in range(12)]

    def ask(world, row=None):
        if row:
            client.ok({"op": "world.edit", "world": world, "changes": [wall(9, row, 9, 1)]})
        client.ok(path_job(world, goal=(255, 255)))

    for world in worlds:
        cluttered(client, world)
        for row in (None, 1, 2):
            ask(world, row)
    for row in range(10, 40):  # a version that a fork shares is evicted, not dropped at once
        client.ok({"op": "world.fork", "world": f"fork-{row}", "from": worlds[-1]})
        ask(f"fork-{row}")
        ask(worlds[-1], row)
    await_beats(client, status)
    assert worker.metric("cache_evictions_total")[""] > 0
    assert worker.metric("cache_rebuilds_total")[""] == 0 and "thrashing" not in worker.log()

    for row in (3, 4, 5):
        for world in worlds:
            ask(world, row if is_edited else None)
    await_beats(client, status)
    [warning] = events(worker, "the cache is thrashing")
    assert "cache_size" in warning["advice"]
    assert worker.metric("cache_thrashing")[""] == 1
    assert "its cache is thrashing" in run("status", "--redis", server.url)


def test_a_nearly_full_redis_is_warned_of_once(server, watch, status, run):
    server.redis.config_set("maxmemory", 32 << 20)
    worker = watch(lease="1s")
    client = Client(server.redis)
    await_beats(client, status)
    assert "nearly full" not in worker.log() and not status()["redis_memory"]["nearly_full"]

    while server.redis.info("memory")["used_memory"] < 30 << 20:
        server.redis.rpush("not-ours", bytes(100000))
    await_beats(client, status)
    [warning] = events(worker, "Redis is nearly full")
    assert warning["max_mib"] == "32" and "maxmemory" in warning["advice"]
    assert worker.metric("redis_max_bytes")["main"] == 32 << 20
    assert "of 32 MiB; nearly full" in run("status", "--redis", server.url)
