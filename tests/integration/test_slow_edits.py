"""Work on other worlds passes a slow edit, and every promise holds meanwhile.

Entries reach Redis together, and the slow edit is thousands of times the work of the others."""

import contextlib
import json
import random

import pytest
from harness import Client, paint_edit, path_job, wait_until, wall

SIDE = 2048


def slow_changes(count=2000):
    """The last of them cuts [0, 0] off from [4, 0]."""
    lines = [{"do": "paint", "line": [[x, 8], [x, SIDE]], "terrain": 2} for x in range(count)]
    return [*lines, wall(2, 0, 1, SIDE)]


def slow_edit(count=2000, **fields):
    return {"op": "world.edit", "world": "large", "changes": slow_changes(count), **fields}


class Transaction:
    """Stands for a client's connection while its entries are gathered."""

    def __init__(self, connection):
        self.pipeline = connection.pipeline()

    def xadd(self, key, fields):
        self.pipeline.xadd(key, fields)
        return b""


@contextlib.contextmanager
def together(*clients):
    connection = clients[0].redis
    transaction = Transaction(connection)
    for client in clients:
        client.redis = transaction
    yield
    for client in clients:
        client.redis = connection
    transaction.pipeline.execute()


def terrain_job(world, **fields):
    return {"op": "terrain", "world": world, "region": [0, 0, 5, 1], **fields}


@pytest.fixture
def editor(client):
    editor = Client(client.redis)
    editor.create("large", SIDE, SIDE)
    client.create("quiet")
    return editor


def test_an_edit_to_another_world_and_its_job_pass(client, editor):
    with together(client, editor):
        slow = editor.send(slow_edit())
        behind = client.send(terrain_job("large"))
        edit = client.send(paint_edit("quiet", [2, 0, 1, 3], 0, once="token"))
        fork = client.send({"op": "world.fork", "world": "copy", "from": "quiet"})
        job = client.send(path_job("copy"))
    order = [client.next_reply()["id"] for _ in range(4)]
    assert order[-1] == behind and order.index(edit) < order.index(fork)
    assert client.wait(job)["results"] == [{"status": "unreachable"}]
    assert client.wait(job)["version"] == client.wait(fork)["version"]
    assert client.wait(behind)["version"] == editor.wait(slow)["version"]
    assert client.wait(behind)["rows"] == [[1, 2, 0, 1, 1, 2]]
    again = client.ok(paint_edit("quiet", [0, 0, 1, 1], 0, once="token"))
    assert again["version"] == client.wait(edit)["version"]
    assert client.unread() == 0
    assert not [key for key in client.redis.hkeys(client.key("state")) if b"early:" in key]


def test_what_depends_on_a_slow_edit_waits_for_it(client, editor):
    with together(client, editor):
        slow = editor.send(slow_edit(once="token"))
        fork = client.send({"op": "world.fork", "world": "copy", "from": "large"})
        repeat = client.send(paint_edit("quiet", [2, 0, 1, 3], 0, once="token"))
        jobs = [client.send(job) for job in (terrain_job("copy"), path_job("quiet"))]
        listing = client.send({"op": "worlds"})
    assert client.wait(jobs[0])["rows"] == [[1, 2, 0, 1, 1, 2]]
    assert client.wait(jobs[1])["results"][0]["cost"] == 4
    assert client.wait(repeat)["version"] == editor.wait(slow)["version"]
    assert client.wait(listing)["worlds"][:2] == [
        {"world": "copy", "version": client.wait(fork)["version"]},
        {"world": "large", "version": editor.wait(slow)["version"]},
    ]


def test_a_clients_edits_are_answered_in_order(client, editor):
    with together(editor):
        sent = [editor.send(slow_edit()), editor.send(paint_edit("quiet", [0, 0, 1, 1], 2))]
    assert [editor.next_reply()["id"] for _ in sent] == sent


def test_a_waiting_job_expires(client, editor):
    with together(editor):
        editor.send(slow_edit())
        job = editor.send(terrain_job("large", deadline_ms=1))
    assert editor.wait(job)["error"]["code"] == "expired"


def test_a_restore_holds_its_own_worlds(client, editor, server, run, folder):
    run("save", "--redis", server.url, folder / "saved")
    saved = (folder / "saved").read_bytes()
    client.ok(paint_edit("quiet", [2, 0, 1, 3], 0))
    client.create("other")
    part = {"op": "partition.restore", "upload": "u", "replace": True}
    with together(client, editor):
        editor.send(slow_edit())
        editor.send({**part, "more": True}, saved[:-9])
        restore = editor.send({**part, "offset": len(saved) - 9}, saved[-9:])
        client.send(paint_edit("other", [2, 0, 1, 3], 0))
        jobs = [client.send(path_job(world)) for world in ("quiet", "other")]
    assert client.wait(jobs[0])["version"] == editor.wait(restore)["version"]
    assert client.wait(jobs[1])["results"] == [{"status": "unreachable"}]


def test_a_stopping_worker_answers_the_jobs_that_wait(client, editor, worker):
    with together(client, editor):
        editor.send(slow_edit())
        behind = client.send(terrain_job("large"))
        passing = client.send(path_job("quiet"))
    client.wait(passing)
    worker.stop()
    assert client.wait(behind)["rows"] == [[1, 2, 0, 1, 1, 2]]


def test_an_edit_that_passed_is_known_to_be_lost(client, editor):
    with together(client, editor):
        editor.send(slow_edit())
        edit = client.send(paint_edit("quiet", [2, 0, 1, 3], 0))
    client.redis.xdel(client.key("edits"), client.wait(edit)["version"])
    error = wait_until(lambda: client.ask(path_job("quiet")).get("error"), "the loss to be found")
    assert error["code"] == "version_lost"


def test_two_workers_answer_each_entry_once_and_on_the_latest_edit(
    client, editor, server, start_worker
):
    start_worker(server.url).wait_for_log("serving")
    choose = random.Random(1)
    for terrain in range(2, 40):
        world = choose.choice(["quiet", "quiet", "large"])
        if terrain % 4 == 0:
            editor.send(json.dumps(slow_edit(200)), stream="edits")
        edit = client.send(paint_edit(world, [0, 0, 1, 1], terrain))
        after = {"after": client.versions[edit]} if terrain % 2 else {}
        assert client.ok(terrain_job(world, **after))["rows"][0][:2] == [terrain, 1]
        assert client.wait(edit)["version"] == client.versions[edit]
    editor.ok({"op": "world.edit", "world": "large"})
    assert client.unread() == 0


def random_edit(choose):
    world, other = choose.choices(["a", "b", "c", "large"], k=2)
    changes = paint_edit(world, [choose.randrange(5), 0, 1, 1], choose.randrange(260))["changes"]
    if world == "large" and choose.random() < 0.5:
        return slow_edit(changes=slow_changes(300) + changes)
    edit = choose.choice(
        [
            {"op": "world.create", "width": 5, "height": 1, "fill": 1},
            {"op": "world.create", "width": 5, "height": 1, "fill": 1, "if_version": "0-0"},
            {"op": "world.fork", "from": other, "replace": True, "changes": changes},
            {"op": "world.delete"},
            *[{"op": "world.edit", "changes": changes}] * 6,
        ]
    )
    once = {"once": str(choose.randrange(20))} if choose.random() < 0.2 else {}
    return {**edit, **once, "world": "a" if world == "large" else world}


def test_workers_that_die_answer_as_one_that_defers_nothing(server, start_redis, start_worker):
    """A worker defers no edit while it loads the log, so one that starts late gives the truth."""
    workers = [start_worker(server.url) for _ in range(3)]
    clients = [Client(server.redis) for _ in range(6)]
    clients[0].create("large", SIDE, SIDE)
    choose = random.Random(1)
    for worker in workers:
        with together(*clients):
            sent = [
                (each, each.send(random_edit(choose))) for each in choose.choices(clients, k=99)
            ]
        sent[0][0].wait(sent[0][1])
        if worker is not workers[-1]:
            worker.kill()

    copy = start_redis()
    log = server.redis.xrange(clients[0].key("edits"))
    for at, fields in log:
        copy.redis.xadd(clients[0].key("edits"), fields, id=at)
    start_worker(copy.url)
    for client in clients:
        truth = Client(copy.redis)
        truth.name = client.name
        ids = [
            fields[b"id"].decode() for _, fields in log if fields[b"client"] == client.name.encode()
        ]
        assert [client.wait(each) for each in ids] == [truth.wait(each) for each in ids]
    last = clients[0].ok({"op": "world.edit", "world": "large"})["version"]
    assert server.redis.hget(clients[0].key("state"), "answered").decode() == last
    assert not any(client.unread() for client in clients)
    assert not [key for key in server.redis.hkeys(clients[0].key("state")) if b"early:" in key]


def test_no_reply_is_early_while_a_worker_of_level_1_is_alive(client, editor):
    """That worker does not know of early replies, and would send its own as well."""
    record = '99999999999999 {"release":"0.1.0","state":"serving"}'
    client.redis.hset(client.key("workers"), "old", record)
    with together(client, editor):
        editor.send(slow_edit())
        edit = client.send(paint_edit("quiet", [2, 0, 1, 3], 0))
    assert client.wait(edit)["status"] == "ok"
    assert editor.unread() == 1
    assert not client.redis.hexists(client.key("state"), "early")


@pytest.mark.parametrize("has_client", [True, False])
def test_a_skip_never_changes_an_outcome_that_was_sent(client, editor, server, run, has_client):
    """The middle edit is previewed, but its reply waits behind the slow one's, or it has none."""
    last = Client(client.redis)
    gate = {"do": "area", "name": "gate", "rect": [0, 0, 1, 1], "block": True}
    body = {"op": "world.edit", "world": "quiet", "changes": [gate]}
    with together(client, editor, last):
        editor.send(slow_edit())
        if has_client:
            editor.send(body)
        else:
            editor.redis.xadd(editor.key("edits"), {"body": json.dumps(body)})
        fork = client.send({"op": "world.fork", "world": "copy", "from": "quiet"})
        last.send({**body, "world": "copy", "changes": [{"do": "remove", "name": "gate"}]})
    middle = client.redis.xrevrange(client.key("edits"), count=3)[2][0].decode()
    assert last.next_reply()["status"] == client.wait(fork)["status"] == "ok"
    assert "its outcome stands" in run("skip", middle, "--redis", server.url, status=1)


def test_no_reply_passes_one_that_was_withheld_for_a_worker_of_level_1(client, editor):
    client.redis.hset(client.key("state"), "withheld", "99999999999999-0")
    with together(client, editor):
        editor.send(slow_edit(300))
        edit = client.send(paint_edit("quiet", [2, 0, 1, 3], 0))
    assert client.wait(edit)["status"] == "ok"
    assert not client.redis.hexists(client.key("state"), "early")
