"""One client's load does not hold up the others. These go by the order and the number of replies;
tests/bench/sharing measures the waits."""

import collections
import json
import random
import time

import pytest

from harness import Client, jobs_in_hand, path_job, slow_job, wait_until

BRISK = ["--lease", "1s", "--drain-time", "0s"]
BACKLOG = 2000  # jobs: far more than workers take in hand
ENDLESS = 100_000  # queries of a slow job


@pytest.fixture
def start(server, start_worker):
    """start(count=1, threads=1) gives workers that have joined, and do not drain at a stop."""

    def start_workers(count=1, threads=1):
        workers = [start_worker(server.url, threads=threads, arguments=BRISK) for _ in range(count)]
        for worker in workers:
            worker.wait_for_log('event="serving"')
        return workers

    return start_workers


@pytest.fixture
def status(server, run):
    return lambda: json.loads(run("status", "--json", "--redis", server.url))


@pytest.fixture
def noisy(server):
    return Client(server.redis)


@pytest.fixture
def quiet(server):
    """Its world is created by the first worker to start."""
    client = Client(server.redis)
    client.send({"op": "world.create", "world": "quiet", "width": 5, "height": 3, "fill": 1})
    return client


def send_at_once(client, job, count, stream="jobs"):
    """Gives the jobs' ids. No worker sees one before all are there."""
    ids = [f"backlog-{n}" for n in range(count)]
    with client.redis.pipeline() as transaction:
        for each in ids:
            fields = {"client": client.name, "id": each, "body": json.dumps(job)}
            transaction.xadd(client.key(stream), fields)
        transaction.execute()
    return ids


def outcomes(client, ids):
    """Counts `ok` and each error code, and checks that nothing more is to come."""
    replies = [client.wait(each) for each in ids]
    wait_until(lambda: jobs_in_hand(client) + jobs_in_hand(client, "bulk") == 0, "empty queues")
    assert client.unread() == 0
    return collections.Counter(reply.get("error", {}).get("code", "ok") for reply in replies)


def hasten_slow_jobs(client):
    """Jobs that have not started see the new world, in which they take no time."""
    Client(client.redis).create("slow", 400, 400, replace=True)


def create_noise(client, side):
    """Creates a world of simulated random costs, and gives a job that crosses it."""
    costs = bytes(1 + byte % 9 for byte in range(256))
    cells = random.Random(1).randbytes(side * side).translate(costs)
    client.ok({"op": "world.create", "world": "noise", "width": side, "height": side}, cells)
    return path_job("noise", (0, 0), (side - 1, side - 1), output="cost")


def long_build(client):
    return create_noise(client, 2048)


def long_link_search(client):
    """The world is built before it gets its links, so only the search between them is left."""
    side, chance = 256, random.Random(1)
    job = create_noise(client, side)
    client.ok(job)

    def cell():
        return [chance.randrange(side), chance.randrange(side)]

    links = [
        {"do": "link", "name": f"link-{n}", "from": cell(), "to": cell(), "cost": 0}
        for n in range(4096)
    ]
    client.ok({"op": "world.edit", "world": "noise", "changes": links})
    return job


def long_batch(client):
    return slow_job(client, ENDLESS)


@pytest.mark.parametrize("stream", ["jobs", "bulk"])
@pytest.mark.parametrize("workers, killed", [(1, 0), (2, 0), (2, 1)])
def test_a_quiet_client_overtakes_a_backlog(start, noisy, quiet, stream, workers, killed):
    started = start(workers)
    ids = send_at_once(noisy, slow_job(noisy, 2), BACKLOG, stream)
    quiet.ok(path_job("quiet"), stream=stream)
    assert noisy.unread() < BACKLOG / 2
    for worker in started[:killed]:
        worker.kill()
    hasten_slow_jobs(noisy)
    assert outcomes(noisy, ids) == {"ok": BACKLOG}


@pytest.mark.parametrize("workers", [1, 2])
def test_status_names_the_noisy_client(start, status, noisy, quiet, workers):
    start(workers)
    send_at_once(noisy, slow_job(noisy, 20), BACKLOG)
    quiet.send(path_job("quiet"))

    def busiest():
        return [it for it in status()["clients"][:1] if it["cpu_ms"] and it["queued"] > BACKLOG / 2]

    assert wait_until(busiest, "a busy client")[0]["client"] == noisy.name


def test_under_overload_some_jobs_meet_their_deadline(start, noisy):
    """Taking turns, these jobs would all expire. The deadline is in units of one job's time."""
    start()
    job, seconds = {**create_noise(noisy, 64), "mode": "exact"}, 0
    while seconds < 0.1 or len(job["queries"]) < 64:
        job["queries"] *= 2
        began = time.monotonic()
        noisy.ok(job)
        seconds = time.monotonic() - began
    ids = send_at_once(noisy, {**job, "deadline_ms": round(20_000 * seconds)}, 300)
    assert outcomes(noisy, ids).keys() == {"ok", "expired"}


def test_bulk_advances_while_jobs_is_saturated(start, status, noisy, quiet):
    start()
    noisy.send(long_batch(noisy))
    wait_until(lambda: status()["workers"][0]["jobs_in_hand"], "the urgent job to be taken")
    for _ in range(20):
        quiet.ok(path_job("quiet"), stream="bulk")
    assert noisy.unread() == 0


@pytest.mark.parametrize("long_job", [long_build, long_link_search])
def test_a_quiet_client_overtakes_a_long_job(start, noisy, quiet, long_job):
    start()
    noisy.send(long_job(noisy))
    for _ in range(3):
        assert quiet.cost("quiet") == 4
    assert noisy.unread() == 0


@pytest.mark.parametrize("long_job", [long_build, long_link_search])
def test_a_deadline_stops_a_long_job(start, noisy, long_job):
    """Had the first job's work run to its end, the second would find it cached."""
    start()
    job = {**long_job(noisy), "deadline_ms": 50}
    assert [noisy.error(job)["code"] for _ in range(2)] == ["expired", "expired"]


@pytest.mark.parametrize("long_job", [long_batch, long_build, long_link_search])
def test_deleting_its_entry_stops_a_long_job(start, status, noisy, long_job):
    start()
    job = long_job(noisy)
    entry = noisy.versions[noisy.send(job)]
    wait_until(lambda: status()["workers"][0]["jobs_in_hand"], "the job to be taken")
    assert noisy.redis.xdel(noisy.key("jobs"), entry) == 1
    wait_until(lambda: not status()["workers"][0]["jobs_in_hand"], "the job to stop")
    assert noisy.unread() == 0
    assert noisy.error({**job, "deadline_ms": 50})["code"] == "expired"  # so nothing was cached
