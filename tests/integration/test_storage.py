"""Saved files of any size, and a Redis that is full or evicts."""

import json
import random

import pytest
import redis
from harness import Client, free_port, path_job, wait_until
from test_operation import get


def create_noise(client, world, side, **fields):
    """A world that does not compress."""
    body = {"op": "world.create", "world": world, "width": side, "height": side, **fields}
    return client.ok(body, random.Random(world).randbytes(side * side))


def names(client):
    return [each["world"] for each in client.ok({"op": "worlds"})["worlds"]]


def rows(client, world):
    return client.ok({"op": "terrain", "world": world})["rows"]


def test_saving_nothing_fails_and_keeps_the_old_file(run, server, client, folder):
    client.create("w")
    run("save", "backup", "--redis", server.url)
    good = (folder / "backup").read_bytes()
    client.ok({"op": "world.delete", "world": "w"})
    for partition in ("main", "mian"):
        failure = run("save", "backup", "--redis", server.url, "--partition", partition, status=1)
        assert f'"{partition}": it has no worlds' in failure
    assert (folder / "backup").read_bytes() == good and not server.redis.keys("*mian*")


@pytest.mark.parametrize("limit", [1, 5000])
def test_a_file_over_the_edit_limit_restores_all_or_nothing(
    run, server, client, start_worker, folder, limit
):
    for world in "ab":
        create_noise(client, world, 64)
    run("save", "backup", "--redis", server.url)
    (folder / "cut").write_bytes((folder / "backup").read_bytes()[:-9])
    worker = start_worker(server.url, partitions=["copy"], arguments=["--checkpoint-after", "1KiB"])
    copy, at = Client(server.redis, "copy"), ["--redis", server.url, "--partition", "copy"]
    copy.ok({"op": "partition.configure", "max_edit_bytes": limit, "history_ms": 0})
    copy.create("b")
    assert "world_exists" in run("restore", "backup", *at, status=1)
    assert "damaged" in run("restore", "cut", "--replace", *at, status=1)
    assert names(copy) == ["b"]
    assert run("restore", "backup", "--replace", *at) == "restored 2 worlds\n"
    worker.stop()
    start_worker(server.url, partitions=["copy"])
    assert [rows(copy, world) for world in "ab"] == [rows(client, world) for world in "ab"]


def test_an_upload_outlasts_its_worker_and_an_abandoned_one_is_freed(
    run, server, start_worker, folder
):
    settings = ["--checkpoint-after", "1KiB"]
    worker, client = start_worker(server.url, arguments=settings), Client(server.redis)
    create_noise(client, "w", 64)
    run("save", "backup", "--redis", server.url)
    saved = (folder / "backup").read_bytes()
    part = {"op": "partition.restore", "upload": "u", "more": True}
    client.ok({"op": "world.delete", "world": "w"})
    client.ok(part, saved[:3000])
    client.ok({"op": "partition.configure", "history_ms": 0})
    assert "has 3000 bytes" in client.error({**part, "offset": 9}, b"x")["message"]
    worker.stop()
    start_worker(server.url, arguments=settings)
    assert client.ok({**part, "offset": 3000, "more": False}, saved[3000:])["restored"] == 1

    other = Client(server.redis, "other")
    server.redis.xadd(other.key("edits"), {"body": json.dumps(part), "data": saved}, id="1-0")
    start_worker(server.url, partitions=["other"], arguments=settings)
    other.ok({"op": "partition.configure", "history_ms": 0})
    wait_until(lambda: not server.redis.xrange(other.key("edits"), "1-0", "1-0"), "the trimming")


def used(server):
    return server.redis.info("memory")["used_memory"]


@pytest.fixture
def stored(start_redis, start_worker):
    """stored(**fields) gives a Redis and a client, with a 3 MB world "big" in the checkpoint."""

    def store(**fields):
        server = start_redis("--maxmemory", "32mb")
        worker, client = start_worker(server.url), Client(server.redis)
        client.ok({"op": "partition.configure", "history_ms": 0})
        client.create("small")
        server.used_before_big = used(server)
        create_noise(client, "big", 1730, **fields)
        worker.wait_for_log("wrote a checkpoint")
        wait_until(lambda: server.redis.xlen(client.key("edits")) == 0, "the large edit to go")
        return server, client

    return store


def fill(server):
    """Sets a limit that it is a megabyte over for as long as it holds "big"."""
    server.redis.config_set("maxmemory", server.used_before_big + 2 * 10**6)


def takes_jobs(client):
    try:
        return client.ok(path_job("small"))
    except redis.ResponseError:
        return False


def test_a_checkpoint_of_deleted_worlds_is_freed(stored):
    server, client = stored()
    client.ok({"op": "partition.configure", "history_ms": 3600000})
    client.ok({"op": "world.delete", "world": "big"})
    fill(server)
    wait_until(lambda: takes_jobs(client), "room")
    assert int(server.redis.hget(client.key("state"), "checkpoint_size")) < 1000


def test_a_checkpoint_of_expired_worlds_is_freed(stored):
    server, client = stored(ttl_ms=1000)
    fill(server)
    wait_until(lambda: takes_jobs(client), "room")


def test_an_operator_can_delete_worlds_from_a_full_redis(stored, run):
    server, client = stored()
    fill(server)
    delete = {"op": "world.delete", "world": "big"}
    with pytest.raises(redis.ResponseError):
        client.send(delete)
    listed = json.loads(run("force", '{"op":"worlds"}', "--redis", server.url))
    assert [each["world"] for each in listed["worlds"]] == ["big", "small"]
    run("force", json.dumps(delete), "--redis", server.url)
    assert "unknown_world" in run("force", json.dumps(delete), "--redis", server.url, status=1)
    wait_until(lambda: takes_jobs(client), "room")


def test_a_worker_that_died_writing_a_checkpoint_holds_up_no_other(server, start_worker):
    client = Client(server.redis)
    server.redis.hset(client.key("state"), mapping={"writer": "dead", "writer_until": 10**14})
    worker = start_worker(server.url, arguments=["--checkpoint-after", "1KiB"])
    client.ok({"op": "partition.configure", "history_ms": 0})
    create_noise(client, "w", 80)
    worker.wait_for_log("wrote a checkpoint")


def test_no_worker_serves_while_redis_may_evict_any_key(start_redis, start_worker, run):
    server = start_redis("--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru")
    port, client = free_port(), Client(server.redis)
    worker = start_worker(server.url, arguments=["--http", f"127.0.0.1:{port}"])
    for refusals in (1, 2):
        worker.wait_for_log("allkeys-* maxmemory-policy", refusals)
        wait_until(lambda: get(port, "readyz")[0] == 503, "it not to be ready")
        waiting = client.send({"op": "worlds"})
        assert get(port, "healthz")[0] == 200 and client.unread() == 0
        server.redis.config_set("maxmemory-policy", "volatile-lru")
        assert client.wait(waiting)["status"] == "ok"
        wait_until(lambda: get(port, "readyz")[0] == 200, "readiness")
        client.create("w", replace=True)
        server.redis.config_set("maxmemory-policy", "allkeys-random")
    run("save", "backup", "--redis", server.url)


def test_a_missing_checkpoint_is_written_again_or_reported(server, start_worker, run):
    worker = start_worker(server.url, arguments=["--checkpoint-after", "1KiB"])
    client = Client(server.redis)
    client.ok({"op": "partition.configure", "history_ms": 0})
    create_noise(client, "w", 80)
    worker.wait_for_log("wrote a checkpoint")
    server.redis.delete(client.key("checkpoint"))
    worker.wait_for_log("wrote a checkpoint", 2)
    worker.stop()
    run("save", "backup", "--redis", server.url)

    server.redis.delete(client.key("checkpoint"))
    start_worker(server.url).wait_for_log("checkpoint is missing")
    assert "checkpoint is missing" in run("save", "backup", "--redis", server.url, status=1)
    server.redis.delete(*server.redis.keys(client.key("*")))
    run("restore", "backup", "--redis", server.url)
    assert names(client) == ["w"]
