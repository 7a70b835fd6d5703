"""Jobs that workers set aside in Redis when they are behind."""

import json

import pytest
from harness import Client, jobs_in_hand, path_job, slow_job, wait_until


def waiting(client):
    """How many jobs each client has waiting."""
    consumers = client.redis.xinfo_consumers(client.key("jobs"), "workers")
    return {
        consumer["name"].decode().removeprefix("waiting/"): consumer["pending"]
        for consumer in consumers
        if consumer["name"].startswith(b"waiting/") and consumer["pending"]
    }


def add_jobs(client, names, body):
    """Adds a job for each of the clients' names at once, with its place as its id."""
    with client.redis.pipeline() as batch:
        for place, name in enumerate(names):
            batch.xadd(client.key("jobs"), {"client": name, "id": place, "body": json.dumps(body)})
        return batch.execute()


def keys_left(client):
    return {key.decode().split("}:")[1] for key in client.redis.keys(client.key("jobs:*"))}


def test_cancelled_jobs_leave_the_queue_and_the_pool(server, worker, client):
    entries = add_jobs(client, [client.name] * 1000, slow_job(client, 200))
    wait_until(lambda: waiting(client).get(client.name, 0) > 500, "jobs to be set aside")
    last = client.send(path_job("slow"))
    server.redis.xdel(client.key("jobs"), *entries)
    assert client.next_reply()["id"] == last
    wait_until(lambda: not waiting(client), "the queue to empty")
    worker.stop()
    assert client.unread() == 0
    assert server.redis.xpending(client.key("jobs"), "workers")["pending"] == 0
    assert keys_left(client) == set()


def test_waiting_jobs_outlive_the_worker_that_set_them_aside(server, start_worker):
    client = Client(server.redis)
    first = start_worker(server.url, arguments=["--lease", "500ms"])
    slow = Client(server.redis)
    entries = add_jobs(slow, [client.name] * 600, slow_job(slow, 200))
    wait_until(lambda: waiting(client).get(client.name), "jobs to be set aside")
    ids = [client.send(path_job("slow")) for _ in range(20)]
    wait_until(lambda: jobs_in_hand(client) == server.redis.xlen(client.key("jobs")), "the rest")
    first.kill()
    server.redis.xdel(client.key("jobs"), *entries)
    start_worker(server.url, arguments=["--lease", "500ms"])
    assert [client.wait(each)["status"] for each in ids] == ["ok"] * 20
    assert server.redis.xlen(client.key("dead")) == 0


def test_more_clients_than_there_are_queues_are_all_answered(server, start_worker):
    client = Client(server.redis)
    names = [f"client-{number}" for number in range(6000)]
    add_jobs(client, [*names, "not a name", *names], {"op": "worlds"})
    start_worker(server.url)
    wait_until(lambda: server.redis.xlen(client.key("jobs")) == 0, "every reply")
    with server.redis.pipeline() as batch:
        for name in names:
            batch.llen(client.key(f"reply:{name}"))
        assert set(batch.execute()) == {2}
    assert server.redis.xlen(client.key("dead")) == 1
    assert waiting(client) == {}


def test_large_jobs_that_do_not_fit_in_one_read_are_answered(server, client):
    client.create("keep")
    padded = json.dumps(path_job("keep")) + " " * (3 << 20)
    with server.redis.pipeline() as batch:
        for place in range(12):
            batch.xadd(
                client.key("jobs"), {"client": client.name, "id": f"p{place}", "body": padded}
            )
        batch.execute()
    for place in range(12):
        assert client.wait(f"p{place}")["results"][0]["cost"] == 4


@pytest.mark.parametrize("deaths, outcome", [(2, "ok"), (3, "failed")])
def test_a_large_job_has_as_many_attempts_as_any(server, start_worker, deaths, outcome):
    client = Client(server.redis)
    asked = client.send(json.dumps({"op": "worlds"}) + " " * (9 << 20))
    jobs, entry = client.key("jobs"), client.versions[asked]
    server.redis.xgroup_create(jobs, "workers", "0")
    server.redis.xreadgroup("workers", "dead", {jobs: ">"})
    server.redis.xclaim(jobs, "workers", "dead", 0, [entry], idle=60_000, retrycount=deaths)
    start_worker(server.url, arguments=["--max-attempts", "3"])
    assert client.wait(asked).get("error", {}).get("code", "ok") == outcome
    assert server.redis.xlen(client.key("dead")) == (outcome == "failed")


def test_an_entry_past_the_limit_is_refused_without_its_body(client):
    error = client.error(" " * (17 << 20))
    assert error["code"] == "too_large" and "16777216" in error["message"]
