"""Workers that join and leave: what they build, and in what order things happen."""

import json
import signal
import time

import pytest
from harness import Client, free_port, http_get, path_job, read_metric, wait_until, wall

TANK = {"do": "profile", "name": "tank", "size": 2, "wall_margin": 2}


@pytest.fixture
def start(server, start_worker):
    """Starts a worker that has a `port`, and waits until it is ready."""

    def start_ready(*arguments, **options):
        port = free_port()
        arguments = ["--http", f"127.0.0.1:{port}", "--lease", "1s", *arguments]
        worker = start_worker(server.url, arguments=arguments, **options)
        worker.port = port
        worker.wait_for_log('event="serving"')
        wait_until(lambda: http_get(port, "/readyz")[0] == 200, "readiness")
        return worker

    return start_ready


def builds(worker):
    return read_metric(worker.port, "cache_builds_total")


def states(client):
    records = client.redis.hvals(client.key("workers"))
    return sorted(json.loads(record.split(b" ", 1)[1])["state"] for record in records)


def await_published(client, count):
    def published():
        keys = client.redis.keys(client.key("working_set:*"))
        return sum((client.redis.get(key) or b"").count(b"\n") for key in keys)

    wait_until(lambda: published() >= count, "the working sets")


def ask_all(client, jobs):
    for asked in [client.send(job) for job in jobs]:
        assert client.wait(asked)["status"] == "ok"


def instances(client, count, side=64):
    """Returns a job for each."""
    client.create("map", side, side)
    names = [f"instance-{n}" for n in range(count)]
    fork = {"op": "world.fork", "from": "map"}
    walls = [[wall(2 + n % 30, 2 + n // 30, 3, 3)] for n in range(count)]
    ask_all(client, [{**fork, "world": name, "changes": it} for name, it in zip(names, walls)])
    return [path_job(name, goal=(60, 60)) for name in names]


def add_member(client, name, state, lease_ms=1000):
    """The record of a worker that stays alive and does nothing."""
    fields = {"level": 2, "state": state, "weight": 1, "lease_ms": lease_ms, "warmed_for": 0}
    description = json.dumps(fields, separators=",:")
    client.redis.hset(client.key("workers"), name, f"99999999999999 {description}")


def test_a_new_worker_has_every_kind_of_structure_when_it_is_ready(server, start):
    old, client = start(), Client(server.redis)
    client.create("w", 64, 64, changes=[wall(30, 0, 2, 50), TANK])
    field = {"op": "field", "world": "w", "profile": "tank", "queries": [{"to": [60, 9]}]}
    jobs = [path_job("w", goal=(60, 9), mode=mode) for mode in ("fast", "exact", "any_angle")]
    ask_all(client, [*jobs, field])
    await_published(client, 4)
    new = start()
    warmed = builds(new)
    assert warmed == builds(old)
    old.stop()
    ask_all(client, [*jobs, field])
    assert builds(new) == warmed
    assert client.error({"op": "warm", "world": "w"})["code"] == "bad_request"


def test_a_new_worker_warms_what_a_silent_one_was_using(server, start):
    client = Client(server.redis)
    client.send({"op": "world.create", "world": "w", "width": 5, "height": 3, "fill": 1})
    add_member(client, "silent", "serving", lease_ms=99999999999999)  # it last beat at time 0
    client.redis.set(client.key("working_set:silent"), "w default 2 0 1\n")
    assert builds(start()) > 0


def test_a_new_worker_builds_its_share_and_the_rest_before_the_old_one_stops(server, start):
    old, client = start(threads=3), Client(server.redis)
    jobs = instances(client, 200)
    ask_all(client, jobs)
    await_published(client, len(jobs))
    whole = builds(old)
    new = start(threads=1)
    share = builds(new)
    assert 0.08 * whole < share < 0.45 * whole
    wait_until(lambda: states(client) == ["serving"] * 2, "both to serve")
    old.stop()
    assert builds(new) == whole
    ask_all(client, jobs)
    assert builds(new) == whole
    assert len(client.redis.keys(client.key("working_set:*"))) <= 1


def test_warming_keeps_within_the_cache(server, start):
    start(threads=1)
    client = Client(server.redis)
    jobs = instances(client, 600, side=256)
    ask_all(client, jobs)
    await_published(client, len(jobs))
    new = start("--cache-size", "1MiB", threads=8)
    assert 0 < builds(new) < 3 * len(jobs) / 2


@pytest.mark.parametrize("state", ["warming", "serving"])
def test_a_leaving_worker_serves_until_the_others_are_warm(server, start, state):
    worker, client = start("--drain-time", "1h"), Client(server.redis)
    client.create("w")
    assert client.cost("w") == 4
    await_published(client, 1)
    add_member(client, "slow", state)
    worker.process.send_signal(signal.SIGTERM)
    wait_until(lambda: "leaving" in states(client), "it to be leaving")
    assert http_get(worker.port, "/readyz")[0] == 503
    for _ in range(5):
        time.sleep(0.05)
        assert client.cost("w") == 4
    assert "leaving" in states(client)
    client.redis.hdel(client.key("workers"), "slow")
    assert worker.process.wait(60) == 0


def test_leaving_is_bounded_by_the_drain_time(server, start):
    worker, client = start("--drain-time", "400ms"), Client(server.redis)
    client.create("w")
    assert client.cost("w") == 4
    add_member(client, "stuck", "warming")
    worker.stop()


def test_workers_that_stop_together_do_not_wait_for_each_other(server, start):
    workers = [start("--drain-time", "1h") for _ in range(3)]
    client = Client(server.redis)
    ask_all(client, instances(client, 30))
    for worker in workers:
        worker.process.send_signal(signal.SIGTERM)
    assert [worker.process.wait(60) for worker in workers] == [0] * 3
    assert states(client) == [] == client.redis.keys(client.key("working_set:*"))


def test_warming_takes_no_jobs_unless_no_other_worker_is_left(server, start, start_worker):
    first, client = start(), Client(server.redis)
    client.create("w")
    names = [f"large-{side}" for side in range(2000, 2090)]
    create = {"op": "world.create", "height": 2000, "fill": 1}
    ask_all(client, [{**create, "world": name, "width": int(name[-4:])} for name in names])
    first.stop()
    add_member(client, "other", "leaving")
    uses = "".join(f"{name} default 2 0 1\n" for name in names)
    client.redis.set(client.key("working_set:other"), uses)
    asked = client.send(path_job("w"))

    port = free_port()
    new = start_worker(server.url, threads=1, arguments=["--http", f"127.0.0.1:{port}"])
    new.wait_for_log('event="warming"')
    assert http_get(port, "/readyz")[0] == 503
    assert states(client) == ["leaving", "warming"] and client.unread() == 0
    client.redis.hdel(client.key("workers"), "other")
    assert client.wait(asked)["status"] == "ok"
    assert "no other worker serves" in new.log()
