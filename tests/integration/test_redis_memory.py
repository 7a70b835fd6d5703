"""How Redis's memory is shared among unread replies, stored fields and the edit log."""

import json

import pytest
from harness import Client, jobs_in_hand, paint_edit, path_job, wait_until
from test_client import open_library  # noqa: F401
from test_fields import field_job

MIB = 1 << 20


def row_job(kilobytes):
    """A job on the world "row" whose reply is about this large."""
    return path_job("row", goal=(999, 0), count=kilobytes // 8, output="cells")


def used(server):
    return server.redis.info("memory")["used_memory"]


def waiting_replies(client):
    replies = client.redis.lrange(client.key(f"reply:{client.name}"), 0, -1)
    return [json.loads(reply) for reply in replies]


def is_cut_off(client):
    codes = [reply.get("error", {}).get("code") for reply in waiting_replies(client)]
    return codes == ["replies_lost"]


def leave_unread(server, count, job, each=1, partition="main"):
    """New clients that have each had `job` answered `each` times, and read nothing."""
    clients = [Client(server.redis, partition) for _ in range(count)]
    for client in clients * each:
        client.send(job)
    wait_until(lambda: server.redis.xlen(clients[0].key("jobs")) == 0, "the jobs to go")
    return clients


@pytest.fixture
def limited(start_redis, start_worker):
    """limited(*arguments, partitions) gives a Redis of 16 MiB, and a client of each partition."""

    def start(*arguments, partitions=("main",)):
        server = start_redis("--maxmemory", "16mb", *arguments)
        server.worker = start_worker(server.url, partitions=partitions)
        clients = [Client(server.redis, partition) for partition in partitions]
        for client in clients:
            client.create("row", 1000, 1)
        return server, *clients

    return start


@pytest.mark.parametrize("policy", ["noeviction", "volatile-lru"])
@pytest.mark.parametrize("count, each, kilobytes", [(9, 4, 480), (400, 1, 48)])
def test_those_that_do_not_read_lose_and_are_told(limited, policy, count, each, kilobytes):
    server, reader = limited("--maxmemory-policy", policy)
    stalled = leave_unread(server, count, row_job(kilobytes), each)
    assert len(reader.ok(row_job(1600))["results"]) == 200
    wait_until(lambda: used(server) < 10 * MIB, "the memory to be freed")
    for client in stalled:
        assert is_cut_off(client) or len(waiting_replies(client)) == each
    loser = next(filter(is_cut_off, stalled))
    loser.next_reply()
    assert loser.cost("row") == 4
    assert "errorstat_OOM" not in server.redis.info("errorstats")


def test_a_reader_that_pauses_outlasts_those_that_never_read(limited):
    server, reader = limited()
    reader.ok(row_job(800))
    job = reader.send(row_job(800))
    wait_until(reader.unread, "the reply")

    def counted_record():
        record = [*map(int, server.redis.hget(reader.key("unread"), reader.name).split())]
        return record if any(record[2:]) else None

    size, count, since = wait_until(counted_record, "the list to be counted")
    assert since > server.redis.zscore(reader.key("readers"), reader.name)
    # However slow the machine is, the pause now counts as a short one.
    server.redis.hset(reader.key("unread"), reader.name, f"{size} {count} {since + 600000}")
    assert any(map(is_cut_off, leave_unread(server, 16, row_job(480))))
    assert reader.wait(job)["status"] == "ok"


def test_readers_that_fall_behind_are_refused_and_lose_nothing(limited):
    server, quiet = limited()
    readers = leave_unread(server, 4, row_job(240))
    for reader in readers:  # However slow the machine is, each has just been seen to read.
        size, count, *_ = server.redis.hget(reader.key("unread"), reader.name).decode().split()
        server.redis.hset(reader.key("unread"), reader.name, f"{size} {count} {10**14}")
    for reader in readers * 7:
        reader.send(row_job(240))
    wait_until(lambda: server.redis.xlen(quiet.key("jobs")) == 0, "the jobs to go")
    for job in [quiet.send(row_job(48)) for _ in range(4)]:
        assert quiet.wait(job)["status"] == "ok"
    replies = [reply for reader in readers for reply in waiting_replies(reader)]
    assert sorted(int(reply["id"] or 0) for reply in replies) == sorted([*range(1, 9)] * 4)
    assert {reply["error"]["code"] for reply in replies if "error" in reply} == {"overloaded"}
    assert 3 * MIB < sum(len(json.dumps(reply, separators=",:")) for reply in replies) < 5 * MIB


def test_a_small_reply_outlasts_larger_and_newer_ones(limited):
    server, _ = limited()
    (small,) = leave_unread(server, 1, path_job("row"))
    assert any(map(is_cut_off, leave_unread(server, 16, row_job(480))))
    assert small.next_reply()["status"] == "ok"


def test_the_limit_follows_maxmemory(limited):
    server, reader = limited()
    stalled = leave_unread(server, 7, row_job(480))
    assert not any(map(is_cut_off, stalled))
    server.redis.config_set("maxmemory", "8mb")
    wait_until(lambda: sum(map(is_cut_off, stalled)) >= 3, "the eviction")
    assert reader.error(row_job(1600))["code"] == "too_large"
    server.redis.config_set("maxmemory", "64mb")
    wait_until(lambda: reader.ask(row_job(1600))["status"] == "ok", "the higher limit")


def test_partitions_together_leave_room(limited):
    server, *clients = limited(partitions="abcde")
    for client in clients:
        leave_unread(server, 4, row_job(240), 4, client.partition)
    wait_until(lambda: used(server) < 13 * MIB, "the memory to be freed")
    assert all(client.cost("row") == 4 for client in clients)


def test_the_c_client_gets_every_result_after_losing_replies(limited, open_library):  # noqa: F811
    server, other = limited()
    game = open_library(server.url, max_bytes=20000)
    requests = [game.submit(row_job(48))]
    wait_until(lambda: game.call("readable"), "the first")

    def has_popped_second():
        stream = server.redis.xinfo_stream(other.key("jobs"))
        is_answered = stream["entries-added"] == added + 1 and stream["length"] == 0
        return is_answered and not server.redis.keys(other.key("reply:lib*"))

    # The game takes no results. Its client pops one more batch, and then stops reading.
    added = server.redis.xinfo_stream(other.key("jobs"))["entries-added"]
    requests.append(game.submit(row_job(48)))
    wait_until(has_popped_second, "the last batch")
    requests += [game.submit(row_job(48)) for _ in range(20)]
    requests.append(game.submit({"op": "world.fork", "world": "made-once", "from": "row"}))
    assert all(request > 0 for request in requests)
    (key,) = wait_until(lambda: server.redis.keys(other.key("reply:lib*")), "replies to wait")

    def is_lost():
        leave_unread(server, 10, row_job(480))
        return b"replies_lost" in server.redis.lindex(key, 0)

    wait_until(is_lost, "its replies to be dropped")
    assert not any(game.wait(request)["error"] for request in requests)


def goals(row, count):
    return [[x, row] for x in range(count)]


def stored_bytes(client):
    return int(client.redis.get(client.key("field-bytes")) or 0)


@pytest.fixture
def fields(client):
    """A client of a partition with room for 30 fields of the world "w"."""
    client.ok({"op": "partition.configure", "field_bytes": 30000, "field_ttl_ms": 600000})
    client.create("w", 40, 25)
    return client


def test_a_failed_job_keeps_nothing_but_what_others_were_given(server, fields):
    given = fields.ok(field_job("w", *goals(0, 12)))["results"]
    job = field_job("w", *goals(0, 3), *goals(1, 12))
    assert Client(server.redis).error(job, stream="bulk")["code"] == "overloaded"
    keys = {key.decode() for key in server.redis.keys(fields.key("field:*"))}
    assert keys == {result["key"] for result in given} and stored_bytes(fields) == 12000
    charged = server.redis.zrange(fields.key("field-clients"), 0, -1, withscores=True)
    assert charged == [(fields.name.encode(), 12000)]


def test_a_failed_job_leaves_a_field_that_another_was_still_writing(server, fields):
    key = fields.ok(field_job("w", *goals(0, 12)))["results"][0]["key"]
    server.redis.delete(key)  # Only its record is left, as when a claim has lapsed.
    job = field_job("w", [0, 0], *goals(1, 12))
    assert Client(server.redis).error(job, stream="bulk")["code"] == "overloaded"
    assert server.redis.exists(key) and stored_bytes(fields) == 12000


@pytest.mark.parametrize("user", ["job", "release 0.1"])
def test_a_cancelled_job_leaves_a_field_that_another_has_used(server, client, user):
    client.ok({"op": "partition.configure", "field_ttl_ms": 600000})
    client.create("w", 600, 600)
    options = {"mode": "exact", "region": [0, 0, 10, 10]}
    many = [[x, y] for x in range(600) for y in range(100)]
    job = client.send(field_job("w", *many, **options))
    wait_until(lambda: len(server.redis.keys(client.key("field:*"))) > 3, "some fields")
    if user == "job":
        key = Client(server.redis).ok(field_job("w", [0, 0], **options))["results"][0]["key"]
    else:
        key = server.redis.keys(client.key("field:*"))[0].decode()
        server.redis.zincrby(client.key("fields"), 1, f"{key[-32:]}:100")
    assert jobs_in_hand(client)
    server.redis.xdel(client.key("jobs"), client.versions[job])
    wait_until(lambda: stored_bytes(client) == 100, "the other fields to go")
    assert server.redis.keys(client.key("field:*")) == [key.encode()]


def fill(client, row, stream):
    """Stores fields one at a time until it is refused, and returns how many."""
    for count, goal in enumerate(goals(row, 40)):
        reply = client.ask(field_job("w", goal), stream=stream)
        if reply["status"] != "ok":
            assert reply["error"]["code"] == "overloaded"
            return count


def test_bulk_leaves_room_for_urgent_fields(server, fields):
    assert fields.error(field_job("w", *goals(0, 21)), stream="bulk")["code"] == "too_large"
    assert [fill(Client(server.redis), row, "bulk") for row in range(2)] == [20, 0]
    assert fill(fields, 2, "jobs") == 8


def test_one_client_leaves_room_for_others(server, fields):
    assert fields.error(field_job("w", *goals(0, 25)))["code"] == "too_large"
    assert fill(fields, 0, "jobs") == 24
    assert fill(Client(server.redis), 1, "jobs") == 5


def test_a_client_is_not_charged_for_fields_that_have_expired(server, fields):
    Client(server.redis).ok(field_job("w", [0, 9]))
    fields.ok({"op": "partition.configure", "field_ttl_ms": 100})
    key = fields.ok(field_job("w", [0, 0]))["results"][0]["key"]
    wait_until(lambda: not server.redis.exists(key), "the field to expire")
    fields.ok({"op": "partition.configure", "field_ttl_ms": 600000})
    fields.ok(field_job("w", [1, 0]))
    assert server.redis.zscore(fields.key("field-clients"), fields.name) == 1000


def test_history_shortens_and_tokens_last(limited, start_worker):
    server, client = limited()
    client.ok({"op": "partition.configure", "history_ms": 3600000})
    first_edit = paint_edit("row", [1, 0, 1, 1], 3, once="first")
    first = client.ok(first_edit)["version"]
    padded = json.dumps(paint_edit("row", [1, 0, 1, 1], 1)) + " " * 20000

    def edit(times):
        return [client.ok(padded, stream="edits")["version"] for _ in range(times)]

    edit(100)
    assert client.cost("row", version=first) == 6
    recent = edit(1100)[-5]
    assert used(server) < 10 * MIB
    for _ in range(2):
        assert client.error(path_job("row", version=first))["code"] == "version_gone"
        assert client.cost("row", version=recent) == 4
        assert client.ok(first_edit)["version"] == first and client.cost("row") == 4
        server.worker.stop()
        server.worker = start_worker(server.url)
