"""Workers of different releases give a stored edit the same outcome. `accept_loss` is a field that
workers of level 1 do not know."""

import json
import os
import pathlib

import pytest
from harness import Client, Worker, paint_edit, wait_until
from test_map_frames import tiled
from test_slow_edits import SIDE, slow_edit, together

FIXTURES = pathlib.Path(__file__).parents[1] / "fixtures"
NEW_EDIT = paint_edit("w", [0, 0, 5, 3], 2, accept_loss=True)
OLD_WORKER = '99999999999999 {"release":"0.1.0","state":"serving"}'


def level(client):
    return client.ok({"op": "partition.configure"})["limits"]["level"]


def test_what_level_1_refused_stays_refused(server, start_worker):
    """The fixture is what a worker of level 1 left in Redis, with its replies and its worlds."""
    *edits, left = map(json.loads, (FIXTURES / "refusals-1.jsonl").read_text().splitlines())
    client = Client(server.redis)
    for edit in edits:
        fields = {k: bytes.fromhex(v) if k == "data" else v for k, v in edit["fields"].items()}
        server.redis.xadd(client.key("edits"), fields, id=edit["at"])
    server.redis.hset(client.key("state"), mapping=left["state"])
    server.redis.zadd(client.key("skipped"), {at: at.split("-")[0] for at in left["skipped"]})
    for _ in range(2):  # the first sets the verdicts, and the second follows them
        worker = start_worker(server.url)
        found = {
            each["world"]: [each["version"], client.ok({"op": "terrain", **each})["rows"]]
            for each in client.ok({"op": "worlds"})["worlds"]
        }
        assert found == left["worlds"]
        for edit in edits:
            job = {"op": "info", "world": "w", "version": edit["at"]}
            assert edit["outcome"] == edit["at"] or client.ask(job).get("version") != edit["at"]
        worker.stop()
    assert server.redis.xlen(client.key("edits")) == len(edits)  # the level was not raised


def test_a_new_field_needs_no_step_and_holds_on_replay(server, worker, client, start_worker):
    client.create("w")
    assert client.error({**NEW_EDIT, "of_a_later_release": 1})["code"] == "bad_request"
    assert level(client) == 1
    client.ok(NEW_EDIT)
    assert (client.cost("w"), level(client)) == (8, 2)
    worker.stop()
    worker = start_worker(server.url, arguments=["--checkpoint-after", "1KiB"])
    assert client.cost("w") == 8

    client.ok({"op": "partition.configure", "history_ms": 0})
    for _ in range(20):
        client.ok(NEW_EDIT)
    wait_until(lambda: not server.redis.exists(client.key("refused")), "the trimming")
    assert server.redis.lindex(client.key("checkpoint"), 0)[8] == 3
    worker.stop()
    start_worker(server.url)
    assert (client.cost("w"), level(client)) == (8, 2)


def test_a_refusal_is_recorded_and_binds_a_release_that_can_read_the_edit(
    server, worker, client, start_worker
):
    client.create("w")
    unknown = client.send({**NEW_EDIT, "of_a_later_release": 1})
    assert client.wait(unknown)["error"]["code"] == "bad_request"
    worker.stop()
    # The same stream, as it is to a release that knows every field in it.
    entries = server.redis.xrange(client.key("edits"))
    server.redis.delete(client.key("edits"))
    for at, fields in entries:
        body = fields[b"body"].replace(b', "of_a_later_release": 1', b"")
        server.redis.xadd(client.key("edits"), {**fields, b"body": body}, id=at)
    start_worker(server.url)
    assert client.cost("w") == 4


def test_a_worker_stops_at_an_accepted_edit_that_it_cannot_read(server, start_worker):
    client = Client(server.redis)
    edit = client.send({**NEW_EDIT, "of_a_later_release": 1})
    server.redis.hset(client.key("state"), "decided", client.versions[edit])
    worker = start_worker(server.url)
    worker.wait_for_log("a later release accepted this edit")
    assert worker.process.wait(60) == 1 and client.unread() == 0
    worker.stopped = True


def test_new_fields_wait_while_a_worker_of_level_1_is_alive(server, worker, client, start_worker):
    client.create("w")
    server.redis.hset(client.key("workers"), "old", OLD_WORKER)
    assert client.error(NEW_EDIT)["code"] == "unsupported"
    server.redis.hdel(client.key("workers"), "old")
    worker.stop()
    start_worker(server.url)
    assert client.cost("w") == 4
    client.ok(NEW_EDIT)
    assert client.cost("w") == 8


@pytest.fixture
def start_tiled(server, start_worker, folder):
    """Starts a worker whose settings make the world "w" from a map of 4 x 2 tiles of 16 pixels."""
    (folder / "m.tmj").write_text(tiled())
    (folder / "settings.yaml").write_text(f"worlds:\n  - name: w\n    file: {folder}/m.tmj\n")
    arguments = ["--config", str(folder / "settings.yaml"), "--lease", "500ms"]
    return lambda: start_worker(server.url, arguments=arguments)


def configure_as_level_1(client, width):
    body = json.dumps({"op": "world.create", "world": "w", "width": width, "height": 2})
    created = client.redis.xadd(client.key("edits"), {"body": body, "data": b"\1" * 2 * width})
    client.redis.hset(client.key("state"), "preload:w", created)
    return created.decode()


@pytest.mark.parametrize("is_rolling", [False, True])
def test_a_tiled_world_of_level_1_stays_as_it_is(server, start_tiled, is_rolling):
    client = Client(server.redis)
    created = configure_as_level_1(client, 4)
    if is_rolling:
        server.redis.hset(client.key("workers"), "old", OLD_WORKER)
    worker = start_tiled()
    info = client.ok({"op": "info", "world": "w"})
    assert (info["version"], info["cell_size"], level(client)) == (created, 1, 1)
    assert "cell size of 1" in worker.log() and "level=error" not in worker.log()


@pytest.mark.parametrize("has_earlier_file", [False, True])
def test_a_new_tiled_file_waits_for_workers_of_level_1(server, start_tiled, has_earlier_file):
    client = Client(server.redis)
    if has_earlier_file:
        configure_as_level_1(client, 3)
    server.redis.hset(client.key("workers"), "old", OLD_WORKER)
    worker = start_tiled()
    info = {"op": "info", "world": "w"}
    assert client.ask(info).get("width") == (3 if has_earlier_file else None)
    assert "will be loaded when" in worker.log() and "level=error" not in worker.log()
    server.redis.hdel(client.key("workers"), "old")
    wait_until(lambda: client.ask(info).get("cell_size") == 16, "the file")
    assert client.ok(info)["width"] == 4


@pytest.fixture
def start_old(server, folder, request):
    program = os.environ.get("PATHYARD_LEVEL_1_BIN")
    if not program:
        pytest.skip("PATHYARD_LEVEL_1_BIN does not name a program of level 1")

    def start():
        old = Worker(program, server.url, folder / "old.log")
        request.addfinalizer(old.kill)
        return old

    return start


def test_a_rolling_upgrade_from_level_1(server, start_worker, start_old):
    client = Client(server.redis)
    old = start_old()
    start_worker(server.url, arguments=["--checkpoint-after", "1KiB"])
    client.create("w")
    wait_until(lambda: server.redis.hlen(client.key("workers")) == 2, "both workers")
    for _ in range(100):
        assert client.error(NEW_EDIT)["code"] in ("bad_request", "unsupported")
        assert client.cost("w") == 4
    old.stop()
    client.ok(NEW_EDIT)
    assert client.cost("w") == 8
    start_old().wait_for_log("needs feature level 2")
    client.ok({"op": "partition.configure", "history_ms": 0})
    wait_until(lambda: (server.redis.lindex(client.key("checkpoint"), 0) or b"")[8:9] == b"\3", "3")
    start_old().wait_for_log("it has format 3")


def test_each_edit_is_answered_once_beside_a_worker_of_level_1(server, worker, client, start_old):
    start_old()
    wait_until(lambda: server.redis.hlen(client.key("workers")) == 2, "both workers")
    editor = Client(server.redis)
    editor.create("large", SIDE, SIDE)
    client.create("w")
    for terrain in range(2, 8):
        with together(client, editor):
            slow = editor.send(slow_edit(300))
            edit = client.send(paint_edit("w", [0, 0, 1, 1], terrain))
        assert client.wait(edit)["status"] == editor.wait(slow)["status"] == "ok"
    editor.ok({"op": "world.edit", "world": "large"})
    assert client.unread() == editor.unread() == 0
    assert not server.redis.hexists(client.key("state"), "early")
