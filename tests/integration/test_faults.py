"""Workers that die or pause, and a Redis that restarts, forgets or fills."""

import json
import signal

import pytest
import redis
from harness import Client, jobs_in_hand, paint_edit, path_job, slow_job, wait_until

BRISK = ["--lease", "400ms", "--drain-time", "0s"]


def consumers(client):
    return client.redis.xinfo_consumers(client.key("jobs"), "workers")


def test_a_paused_workers_job_is_answered_once_by_another(server, start_worker):
    client = Client(server.redis)
    paused = start_worker(server.url, arguments=BRISK)
    client.create("w")
    wait_until(lambda: server.redis.info()["blocked_clients"] == 1, "the worker to wait for jobs")
    job = slow_job(client, 30)
    asked = client.send(job)
    wait_until(lambda: jobs_in_hand(client), "the job to be taken")
    paused.process.send_signal(signal.SIGSTOP)
    try:
        other = start_worker(server.url, arguments=BRISK)
        assert len(client.wait(asked)["results"]) == 30
        other.stop()
    finally:
        paused.process.send_signal(signal.SIGCONT)
    client.ok(job)  # by its end the first copy is done too
    assert client.unread() == 0


def test_a_running_job_keeps_its_lease(server, start_worker):
    client = Client(server.redis)
    for _ in range(2):
        start_worker(server.url, threads=1, arguments=["--lease", "1s"])
    asked = client.send({**slow_job(client), "deadline_ms": 3500})
    deliveries = {1}
    while not client.unread():
        pending = server.redis.xpending_range(client.key("jobs"), "workers", "-", "+", 1)
        deliveries |= {entry["times_delivered"] for entry in pending}
    assert client.wait(asked)["error"]["code"] == "expired" and deliveries == {1}


def test_a_job_that_outlives_its_workers_goes_to_dead_alone(server, start_worker, run):
    client = Client(server.redis)
    settings = [*BRISK, "--max-attempts", "3"]
    first = start_worker(server.url, arguments=settings)
    client.create("w")
    poison_job = slow_job(client)
    first.kill()
    innocent = [client.send(path_job("w")) for _ in range(3)]
    poison = client.send(poison_job)
    innocent += [client.send(path_job("w")) for _ in range(3)]
    # Two workers took them all together, and died.
    server.redis.xreadgroup("workers", "dead-1", {client.key("jobs"): ">"})
    server.redis.xautoclaim(client.key("jobs"), "workers", "dead-2", 0)

    def poison_deliveries():
        at = client.versions[poison]
        return server.redis.xpending_range(client.key("jobs"), "workers", at, at, 1)[0][
            "times_delivered"
        ]

    victim = start_worker(server.url, arguments=settings)
    wait_until(lambda: poison_deliveries() == 3, "the third attempt")
    victim.kill()
    start_worker(server.url, arguments=settings)
    assert client.wait(poison)["error"]["code"] == "failed"
    assert all(client.wait(entry)["status"] == "ok" for entry in innocent)
    wait_until(lambda: len(consumers(client)) == 1, "dead consumers to be forgotten")

    (dead,) = map(json.loads, run("dead", "--full", "--redis", server.url).splitlines())
    assert (dead["id"], json.loads(dead["body"])["world"]) == (poison, "slow")
    client.ok({"op": "world.delete", "world": "slow"})
    assert run("dead", "retry", "all", "--redis", server.url).startswith("retried 1;")
    again = json.loads(server.redis.blpop(client.key(f"reply:{client.name}"), 60)[1])
    assert (again["id"], again["error"]["code"]) == (poison, "unknown_world")


def restart(server):
    server.stop()
    server.start()


@pytest.mark.parametrize("lose", [restart, lambda server: server.redis.flushall()])
def test_no_answer_comes_from_a_world_that_redis_lost(server, client, lose):
    version = client.create("w")["version"]
    lose(server)
    assert client.error(path_job("w"))["code"] == "unknown_world"
    assert client.error(path_job("w", after=version))["code"] == "version_lost"
    again = client.create("w", fill=2)["version"]
    assert client.cost("w", after=again) == 8
    assert client.error(path_job("w", after=version))["code"] == "version_lost"
    client.ok({"op": "world.delete", "world": "w"})
    assert client.error(path_job("w", after=again))["code"] == "unknown_world"


def test_redis_restarts_are_not_held_against_a_job(start_redis, start_worker):
    server = start_redis("--appendonly", "yes", "--appendfsync", "always")
    start_worker(server.url, threads=1, arguments=[*BRISK, "--max-attempts", "3"])
    client = Client(server.redis)
    asked = client.send(slow_job(client))

    def is_running():
        pending = server.redis.xpending_range(client.key("jobs"), "workers", "-", "+", 1)
        return pending and pending[0]["time_since_delivered"] < 100

    for _ in range(4):
        wait_until(is_running, "the job to be taken")
        restart(server)
        wait_until(lambda: not is_running(), "its lease to age")
    server.redis.xadd(client.key("edits"), {"body": '{"op":"world.delete","world":"slow"}'})
    restart(server)
    assert client.wait(asked)["error"]["code"] == "unknown_world"


@pytest.mark.parametrize(
    "lose", [restart, lambda server: server.redis.execute_command("DEBUG RELOAD NOSAVE")]
)
def test_a_rollback_that_reuses_a_stream_id_is_noticed(start_redis, start_worker, lose):
    server = start_redis("--enable-debug-command", "yes")
    worker = start_worker(server.url, arguments=BRISK)
    client = Client(server.redis)
    client.create("w")
    server.redis.save()
    lost = client.ok(paint_edit("w", [0, 0, 5, 3], 2))["version"]
    assert client.cost("w") == 8
    worker.process.send_signal(signal.SIGSTOP)
    try:
        lose(server)
        body = json.dumps(paint_edit("w", [0, 0, 5, 3], 3))
        server.redis.xadd(client.key("edits"), {"body": body}, id=lost)
        asked = client.send(path_job("w"))
    finally:
        worker.process.send_signal(signal.SIGCONT)
    assert client.wait(asked)["error"]["code"] == "version_lost"
    client.ok({"op": "world.edit", "world": "w", "accept_loss": True})
    assert client.cost("w") == 12


def test_a_worker_that_joins_after_trimming_answers_the_same(server, start_worker):
    settings = ["--checkpoint-after", "1KiB"]
    veteran, sleeper = (start_worker(server.url, arguments=settings) for _ in range(2))
    client = Client(server.redis)
    client.ok({"op": "partition.configure", "history_bytes": 60000})
    client.create("w", 70, 1, once="first")
    sleeper.wait_for_log("serving")
    sleeper.process.send_signal(signal.SIGSTOP)
    try:
        versions = [
            client.ok(paint_edit("w", [x % 70, 0, 1, 1], 1 + x % 9))["version"] for x in range(300)
        ]
        wait_until(lambda: server.redis.xlen(client.key("edits")) < 60, "the trimming")
        wait_until(lambda: server.redis.info()["blocked_clients"] <= 1, "its reads to end")

        def answers():
            jobs = [path_job("w", goal=(69, 0), version=version) for version in versions]
            # An error's message says how far Redis's edits reach, which a later checkpoint changes.
            return [
                {**reply, "id": None, "error": reply.get("error", {}).get("code")}
                for reply in map(client.ask, jobs)
            ]

        expected = answers()
        assert {reply["status"] for reply in expected} == {"ok", "error"}
        veteran.stop()
        joiner = start_worker(server.url)
        assert answers() == expected
        client.create("w", once="first")  # a repeat, or the name would be taken
        expected = answers()
        joiner.stop()
    finally:
        sleeper.process.send_signal(signal.SIGCONT)
    sleeper.wait_for_log("have been trimmed")
    assert answers() == expected


def test_a_full_redis_is_freed_by_answering_and_trimming(start_redis, start_worker):
    server = start_redis("--maxmemory", "6mb")
    client = Client(server.redis)
    client.send({"op": "partition.configure", "history_ms": 500})
    create = {"op": "world.create", "world": "w", "width": 200, "height": 200, "replace": True}
    asked = []
    with pytest.raises(redis.ResponseError):
        while True:
            asked.append(client.send(create, b"\1" * 40000))
            asked.append(client.send(path_job("w")))
    start_worker(server.url)
    assert all(client.wait(entry)["status"] == "ok" for entry in asked)
    wait_until(lambda: server.redis.xlen(client.key("edits")) < 10, "the trimming")
    assert client.cost("w") == 4


def test_a_client_that_never_reads_cannot_fill_redis(server, start_worker):
    start_worker(server.url, arguments=["--unread-limit", "64KiB"])
    deaf, other = Client(server.redis), Client(server.redis)
    other.create("w", 1000, 1)
    for _ in range(1500):
        deaf.send(path_job("w", goal=(999, 0), output="cells"))
    wait_until(lambda: server.redis.xlen(deaf.key("jobs")) == 0, "the jobs to go")
    replies = server.redis.lrange(deaf.key(f"reply:{deaf.name}"), 0, -1)
    assert sum(map(len, replies)) < 4 * 65536
    assert json.loads(replies[0])["status"] == "ok"
    codes = [json.loads(reply)["error"]["code"] for reply in replies[-2:]]
    assert codes == ["overloaded", "replies_lost"]
    assert len(replies) - 1 + server.redis.xlen(deaf.key("dead")) == 1500
    assert other.cost("w") == 4
    server.redis.delete(deaf.key(f"reply:{deaf.name}"))
    assert deaf.error(path_job("w", goal=(999, 0), count=50, output="cells"))["code"] == "too_large"
    assert deaf.cost("w") == 4
