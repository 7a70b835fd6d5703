"""Redis as managed services set it up: it evicts keys that have a TTL, and limits requests."""

import contextlib
import socket
import threading

import pytest
import redis
from harness import Client, path_job, wait_until

POLICIES = ["volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"]
VOLATILE = ["--maxmemory", "16mb", "--maxmemory-policy", "volatile-lru"]


def field_job(world, **fields):
    return {"op": "field", "world": world, "queries": [{"to": [0, 0]}], **fields}


def evict_all_that_can_be(server):
    """Fills Redis until it refuses, and then makes room again."""
    with pytest.raises(redis.ResponseError, match="maxmemory"):
        while True:
            server.redis.rpush("filler", bytes(100000))
    server.redis.delete("filler")


def keys(server, *patterns):
    return [key for pattern in patterns for key in server.redis.keys(f"pathyard:*:{pattern}")]


def send_and_leave_unread(client, *bodies):
    expected = client.unread() + len(bodies)
    asked = [client.send(body) for body in bodies]
    wait_until(lambda: client.unread() == expected, "the replies")
    return asked


@pytest.mark.parametrize("policy", POLICIES)
def test_no_reply_or_field_is_evicted(start_redis, start_worker, policy):
    server = start_redis("--maxmemory", "16mb", "--maxmemory-policy", policy)
    start_worker(server.url)
    client = Client(server.redis)
    create = {"op": "world.create", "world": "w", "width": 300, "height": 200, "fill": 1}
    asked = send_and_leave_unread(client, create, field_job("w"), *[path_job("w", count=900)] * 9)
    evict_all_that_can_be(server)
    assert client.unread() == len(asked) and server.redis.info()["evicted_keys"] == 0
    assert len(server.redis.get(client.wait(asked[1])["results"][0]["key"])) == 60000
    assert server.redis.get(client.key("field-bytes")) == b"60000"


def test_a_change_of_policy_is_noticed(start_redis, start_worker):
    server = start_redis("--maxmemory", "16mb")
    start_worker(server.url)
    client = Client(server.redis)
    client.create("w")
    send_and_leave_unread(client, field_job("w"))
    server.redis.config_set("maxmemory-policy", "volatile-lru")

    def has_no_ttls():
        send_and_leave_unread(client, field_job("w"))
        return server.redis.info()["db0"]["expires"] == 0

    wait_until(has_no_ttls, "the TTLs to go")


def test_abandoned_replies_and_fields_go_when_they_are_due(start_redis, start_worker):
    server = start_redis(*VOLATILE)
    first = start_worker(server.url, arguments=["--reply-ttl", "2s"])
    client = Client(server.redis)
    client.ok({"op": "partition.configure", "field_ttl_ms": 2000})
    client.create("w")
    send_and_leave_unread(client, path_job("w"))
    seconds, microseconds = server.redis.time()
    client.send(field_job("w"))
    wait_until(lambda: client.unread() == 2, "the last reply")
    first.stop()
    start_worker(server.url)

    for pattern in ("reply:*", "field:*"):
        wait_until(lambda: not keys(server, pattern), f"{pattern} to go")
        assert server.redis.time() >= (seconds + 2, microseconds // 1000 * 1000)
    wait_until(lambda: not keys(server, "unread", "field*", "deadlines"), "the rest to go")


@pytest.mark.parametrize("rights", ["+persist", "-persist"])
def test_lists_are_shared_with_workers_that_set_ttls(start_redis, start_worker, rights):
    server = start_redis(*VOLATILE, tcp=True)
    server.redis.execute_command("ACL SETUSER worker on >secret ~* +@all", rights)
    url = f"redis://worker:secret@127.0.0.1:{server.port}"
    client = Client(server.redis)
    replies = client.key(f"reply:{client.name}")

    def push_as_the_first_release():
        server.redis.pipeline().rpush(replies, "earlier").pexpire(replies, 300000).execute()

    worker = start_worker(url)
    push_as_the_first_release()
    send_and_leave_unread(client, {"op": "worlds"})
    evict_all_that_can_be(server)
    assert client.unread() == 2 and server.redis.lindex(replies, 0) == b"earlier"

    # Its later push outlasts this worker's deadline.
    worker.stop()
    push_as_the_first_release()
    server.redis.zadd(client.key("deadlines"), {replies: 1}, xx=True, ch=True)
    start_worker(url)
    wait_until(lambda: not server.redis.zscore(client.key("deadlines"), replies), "the deadline")
    assert client.unread() == 3 and server.redis.pttl(replies) > 0
    assert server.redis.acl_log() == []


def long_path(megabytes):
    """A job on the world "row" whose reply is about this large."""
    return path_job("row", goal=(999, 0), count=int(megabytes * 126), output="cells")


LIMITS = ["proto-max-bulk-len", "client-query-buffer-limit"]


@pytest.mark.parametrize("tcp", [False, True])
@pytest.mark.parametrize("limit", LIMITS)
def test_a_reply_over_the_request_limit_is_too_large(start_redis, start_worker, limit, tcp):
    server = start_redis(f"--{limit}", "1mb", "--rename-command", "CONFIG", "", tcp=tcp)
    client = Client(server.redis)
    client.send({"op": "world.create", "world": "row", "width": 1000, "height": 1, "fill": 1})
    sizes = [0.01, 0.4, 3, 0.01, 0.9, 0.9, 1.2, 0.4, 0.4, 0.4, 3, 0.01]
    asked = [client.send(long_path(size)) for size in sizes]
    start_worker(server.url)
    outcomes = [client.wait(entry).get("error", {}).get("code") for entry in asked]
    assert outcomes == ["too_large" if size > 1 else None for size in sizes]
    assert limit in client.wait(asked[2])["error"]["message"]
    assert client.cost("row") == 4 and client.unread() == 0


@pytest.mark.parametrize("limit", LIMITS)
def test_a_field_over_the_request_limit_is_too_large(start_redis, start_worker, limit):
    server = start_redis(f"--{limit}", "1mb")
    start_worker(server.url)
    client = Client(server.redis)
    client.create("w", 600, 600)
    assert client.error(field_job("w", format="cost"))["code"] == "too_large"
    result = client.ok(field_job("w", format="cost", region=[0, 0, 600, 400]))["results"][0]
    assert len(server.redis.get(result["key"])) == 960000
    assert server.redis.get(client.key("field-bytes")) == b"960000"


@contextlib.contextmanager
def faulty_proxy(server, path, cuts):
    """Passes `path` on to Redis, but hangs up `cuts` times on a connection that sends 2 MB."""
    left = [None] * cuts

    def relay(source, sink, limit):
        with source, contextlib.suppress(OSError):
            while (data := source.recv(65536)) and not (limit < 0 and left):
                limit -= len(data)
                sink.sendall(data)
            if data:
                left.pop()
            sink.shutdown(socket.SHUT_RDWR)

    def accept(listener):
        with contextlib.suppress(OSError):
            while near := listener.accept()[0]:
                far = socket.socket(socket.AF_UNIX)
                far.connect(server.socket)
                for ends in ((near, far, 2e6), (far, near, float("inf"))):
                    threading.Thread(target=relay, args=ends, daemon=True).start()

    with socket.create_server(str(path), family=socket.AF_UNIX) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield left
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("job", [long_path(3), field_job("row", format="cost")])
def test_a_lost_connection_is_not_taken_for_a_limit(server, start_worker, folder, job):
    with faulty_proxy(server, folder / "proxy.sock", cuts=2) as cuts_left:
        worker = start_worker(f"unix://{folder}/proxy.sock")
        client = Client(server.redis)
        client.create("row", 1000, 800)
        client.ok(job)
        assert not cuts_left
        worker.stop()
