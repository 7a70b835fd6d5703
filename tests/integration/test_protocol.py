"""The protocol's promises, through a real Redis."""

import json
import random
import time

from harness import Client, jobs_in_hand, paint_edit, path_job, slow_job, wait_until


def test_entries_added_before_any_worker_are_answered(server, start_worker):
    client = Client(server.redis)
    created = client.send({"op": "world.create", "world": "w", "width": 3, "height": 1}, b"\1\5\1")
    asked = client.send(path_job("w", goal=(2, 0)))
    start_worker(server.url)
    head = {"status": "ok", "world": "w", "version": client.versions[created]}
    assert client.wait(created) == {"id": created, **head}
    results = [{"status": "found", "cost": 6, "path": [[0, 0], [2, 0]]}]
    assert client.wait(asked) == {"id": asked, **head, "results": results}
    assert server.redis.xlen(client.key("jobs")) == 0 == jobs_in_hand(client)


def test_a_job_sees_every_earlier_edit_on_any_worker(server, client, start_worker):
    start_worker(server.url).wait_for_log("serving")
    client.create("w", 2, 1)
    terrain_at, asked = {}, []
    for turn in range(600):
        edit = client.send(paint_edit("w", [0, 0, 2, 1], 1 + turn % 250))
        terrain_at[client.versions[edit]] = turn
        stream = "bulk" if turn % 3 == 0 else "jobs"
        asked.append(client.send(path_job("w", goal=(1, 0), count=70), stream=stream))
    for turn, job in enumerate(asked):
        reply = client.wait(job)
        seen = terrain_at[reply["version"]]
        assert seen >= turn
        assert {result["cost"] for result in reply["results"]} == {1 + seen % 250}


def test_results_are_the_same_at_1_2_and_8_threads(server, start_worker):
    chance = random.Random(1)
    cells = bytes(chance.choice([0, 1, 1, 1, 1, 9]) for _ in range(150 * 120))
    ends = [[chance.randrange(150), chance.randrange(120)] for _ in range(1000)]
    queries = [{"from": start, "to": goal} for start, goal in zip(ends, ends[1:])]
    client = Client(server.redis)
    client.send({"op": "world.create", "world": "w", "width": 150, "height": 120}, cells)
    answers = []
    for threads in (1, 2, 8):
        worker = start_worker(server.url, threads=threads)
        answers.append(client.ok({"op": "path", "world": "w", "queries": queries})["results"])
        alone = client.ok({"op": "path", "world": "w", "queries": queries[500:501]})["results"]
        assert alone == answers[0][500:501]
        worker.stop()
    assert answers[0] == answers[1] == answers[2]
    assert sum(result["status"] == "found" for result in answers[0]) > 500


def test_versions_forks_and_listing(client):
    first = client.create("base")["version"]
    client.ok({"op": "world.fork", "world": "match/1", "from": "base", "if_version": first})
    client.ok({"op": "world.fork", "world": "match/2", "from": "base"})
    second = client.ok(paint_edit("base", [2, 0, 1, 3], 0))["version"]
    assert client.cost("base", after=second) == "unreachable"
    assert client.cost("base", version=first) == client.cost("match/1") == 4
    page = client.ok({"op": "worlds", "prefix": "match/", "limit": 1})
    rest = client.ok({"op": "worlds", "prefix": "match/", "cursor": page["cursor"]})
    assert [w["world"] for w in page["worlds"] + rest["worlds"]] == ["match/1", "match/2"]
    assert "cursor" not in rest


def test_ids_are_echoed_whatever_they_hold(server, client):
    for entry_id in ["", 'a"\\\n\0é😀', '","status":', "x" * 128]:
        fields = {"client": client.name, "id": entry_id, "body": b'{"op":"\xff"}'}
        server.redis.xadd(client.key("jobs"), fields)
        reply = client.next_reply()
        assert (reply["id"], reply["error"]["code"]) == (entry_id, "bad_request")


def test_jobs_that_cannot_be_answered_go_to_dead(server, client, run):
    body = json.dumps({"op": "worlds"}) + " " * 100000
    server.redis.set(client.key("reply:taken"), "not a list")
    entries = [{"id": "1"}, {"client": "a b", "id": "1"}, {"client": "a"}]
    entries += [{"client": "a", "id": b"\xff"}, {"client": "a", "id": "x" * 129}]
    for fields in entries + [{"client": "taken", "id": "1"}]:
        server.redis.xadd(client.key("jobs"), {**fields, "body": body})
    wait_until(lambda: server.redis.xlen(client.key("jobs")) == 0, "the jobs to go")
    assert server.redis.memory_usage(client.key("dead")) < 100000
    reasons = [fields[b"reason"] for _, fields in server.redis.xrange(client.key("dead"))]
    assert run("dead", "clear", "--redis", server.url) == "deleted 6\n"
    assert len(reasons) == 6 and sum(b"no valid client or id" in r for r in reasons) == 5


def test_an_edit_with_no_client_is_applied(server, client):
    client.create("w")
    server.redis.xadd(client.key("edits"), {"body": json.dumps(paint_edit("w", [0, 0, 5, 1], 0))})
    assert client.cost("w") == "start_blocked"


def test_a_deadline_stops_the_work(client):
    assert client.error({**slow_job(client), "deadline_ms": 100})["code"] == "expired"
    assert client.ok({**slow_job(client, 1), "deadline_ms": 60000})["results"]


def test_huge_batches_starve_nobody(server, start_worker):
    start_worker(server.url, threads=1, arguments=["--drain-time", "0s"])
    hog, other = Client(server.redis), Client(server.redis)
    other.create("w")
    batch = slow_job(hog)
    for stream in ["bulk"] + ["jobs"] * 6:
        hog.send(batch, stream=stream)
    wait_until(lambda: jobs_in_hand(hog), "a batch to be taken")
    assert len(other.ok(path_job("w", count=8, mode="exact"))["results"]) == 8
    assert hog.unread() == 0


def test_jobs_that_wait_for_one_view_are_all_answered(server, start_worker):
    start_worker(server.url, threads=4)
    client = Client(server.redis)
    for seed in range(3):
        cells = bytes(random.Random(seed).choices(range(1, 9), k=300 * 300))
        world = {"op": "world.create", "world": "w", "width": 300, "height": 300, "replace": True}
        client.ok(world, cells)
        job = path_job("w", goal=(299, 299), output="cost")
        asked = [client.send(job, stream=stream) for stream in ["jobs", "bulk"] * 150]
        assert len({client.wait(entry)["results"][0]["cost"] for entry in asked}) == 1


def test_replies_expire(server, start_worker):
    start_worker(server.url, arguments=["--reply-ttl", "1s"])
    client = Client(server.redis)
    client.send({"op": "worlds"})
    wait_until(client.unread, "the reply")
    time.sleep(1.1)
    assert client.unread() == 0
