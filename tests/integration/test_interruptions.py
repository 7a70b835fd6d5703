"""Jobs that are suspended, started again and set aside give the answers that they give alone."""

import random
import signal

from harness import Client, path_job, wait_until, wall

SIDE, CLIENTS, JOBS = 192, 16, 160


def some_job(chance):
    def cell():
        return [chance.randrange(SIDE), chance.randrange(SIDE)]

    queries = [{"from": cell(), "to": cell()} for _ in range(chance.choice([1, 1, 12]))]
    goal = [{"to": [chance.randrange(4), 0]}]
    job = chance.choice(
        [
            path_job("w", queries=queries),
            path_job("w", queries=queries, mode="exact", output="cost"),
            {"op": "field", "world": "w", "queries": goal},
            {"op": "field", "world": "w", "queries": goal, "at": [cell()]},
            {"op": "matrix", "world": "w", "sources": [cell(), cell()], "targets": [cell()]},
        ]
    )
    if chance.random() < 0.4:
        job["changes"] = [wall(20 * chance.randrange(1, 6), 10, 40, 100)]
    return job


def results(reply):
    return {key: value for key, value in reply.items() if key not in ("id", "cache_hits")}


def test_answers_survive_a_resize_a_restart_of_redis_and_a_stop(start_redis, start_worker, folder):
    server = start_redis("--appendonly", "yes", "--appendfsync", "always")
    settings = folder / "settings.yaml"
    settings.write_text("threads: 1\nlease: 1s\ndrain_time: 0s\n")
    first = start_worker(server.url, threads=None, arguments=["--config", settings])
    chance = random.Random(1)
    clients = [Client(server.redis) for _ in range(CLIENTS)]
    cells = bytes(chance.randrange(1, 9) for _ in range(SIDE * SIDE))
    clients[0].ok({"op": "world.create", "world": "w", "width": SIDE, "height": SIDE}, cells)
    asked = []

    def send_some():
        for _ in range(JOBS // 4):
            client, job = chance.choice(clients), some_job(chance)
            deadline = {"deadline_ms": chance.randrange(1, 50)} if chance.random() < 0.2 else {}
            stream = chance.choice(["jobs", "jobs", "bulk"])
            asked.append((client, client.send({**job, **deadline}, stream=stream), job, deadline))

    send_some()
    settings.write_text("threads: 3\nlease: 1s\ndrain_time: 0s\n")
    first.process.send_signal(signal.SIGHUP)
    send_some()
    server.stop()
    server.start()
    send_some()
    first.wait_for_log('event="serving"', 2)
    start_worker(server.url, arguments=["--lease", "1s"])
    send_some()
    first.stop()

    streams = [clients[0].key(stream) for stream in ("jobs", "bulk")]
    wait_until(lambda: not any(map(server.redis.xlen, streams)), "every reply")
    for client, entry, job, deadline in asked:
        reply = client.wait(entry)
        code = reply.get("error", {}).get("code")
        could_not_store = code == "overloaded" and job["op"] == "field" and "at" not in job
        if not (could_not_store or (deadline and code == "expired")):
            assert results(reply) == results(client.ok(job))
    assert not any(client.unread() for client in clients)
    assert server.redis.xlen(clients[0].key("dead")) == 0
