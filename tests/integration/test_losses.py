"""No job is answered from a world that Redis has rolled back, and changed map files are used."""

import signal

import pytest
from harness import PATIENCE, Client, paint_edit, path_job, wait_until
from test_client import cost as cost_in_c
from test_client import open_library  # noqa: F401

ACCEPT = {"op": "world.edit", "world": "w", "accept_loss": True}
CREATE = {"op": "world.create", "world": "w", "width": 5, "height": 3, "fill": 1}
FORK = {"op": "world.fork", "world": "w", "from": "parent"}
DELETE = {"op": "world.delete", "world": "w"}


def toll(x, terrain=3, world="w"):
    """An edit that adds terrain - 1 to the cost of crossing the world."""
    return paint_edit(world, [x, 0, 1, 3], terrain)


def outcome(client, world="w", **fields):
    reply = client.ask(path_job(world, **fields))
    return reply["error"]["code"] if "error" in reply else reply["results"][0]["cost"]


def restart(server):
    server.stop()
    server.start()


@pytest.fixture
def start_configured(server, start_worker, folder):
    """start_configured(width) starts a worker whose file for "w" is a row of that many cells."""

    def start(width=5, height=1, **options):
        rows = ("." * width + "\n") * height
        (folder / "w.map").write_text(f"type octile\nheight {height}\nwidth {width}\nmap\n{rows}")
        (folder / "settings.yaml").write_text("worlds:\n- {name: w, file: w.map}\n")
        arguments = ["--config", folder / "settings.yaml", "--lease", "500ms"]
        worker = start_worker(server.url, arguments=arguments, **options)
        worker.wait_for_log('event="serving"')
        return worker

    return start


@pytest.mark.parametrize("lose", [restart, lambda server: server.redis.flushall()])
def test_a_configured_world_is_not_served_without_its_edits(server, start_configured, lose):
    witness, client = start_configured(), Client(server.redis)
    client.create("gone")
    assert outcome(client) == 4
    client.ok(toll(2))
    lose(server)
    assert (outcome(client), outcome(client, "gone")) == ("version_lost", "unknown_world")
    witness.stop()
    start_configured()
    assert outcome(client) == "version_lost"
    client.ok(toll(2))
    client.create("gone")
    assert (outcome(client), outcome(client, "gone")) == (6, 4)


def test_a_world_that_comes_back_by_another_workers_settings(
    server, start_configured, start_worker
):
    configured, client = start_configured(), Client(server.redis)
    assert outcome(client) == 4
    configured.stop()
    witness = start_worker(server.url)
    client.ok(toll(2))
    restart(server)
    assert outcome(client) == "unknown_world"
    witness.stop()
    start_configured()
    assert outcome(client) == "version_lost"


@pytest.fixture
def rolled_back(server, client):
    """The version of an edit to "w" that Redis has lost."""
    client.create("w")
    client.create("intact")
    server.redis.save()
    version = client.ok(toll(2))["version"]
    restart(server)
    return version


@pytest.mark.parametrize(
    "remedy, cost",
    [
        (toll(2), 6),
        (ACCEPT, 4),
        (dict(op="world.create", world="w", width=5, height=1, fill=2, replace=True), 8),
        ({"op": "world.fork", "world": "w", "from": "intact", "replace": True}, 4),
        ({"op": "world.delete", "world": "w"}, "unknown_world"),
    ],
)
def test_a_loss_lasts_through_checkpoints_until_the_game_ends_it(
    server, worker, client, start_worker, rolled_back, remedy, cost
):
    def replace_worker(old):
        old.stop()
        new = start_worker(server.url, arguments=["--checkpoint-after", "1KiB"])
        for _ in range(20):
            client.ok(toll(0, 1, "intact"))
        new.wait_for_log("wrote a checkpoint")
        new.stop()
        return start_worker(server.url)

    assert (outcome(client), outcome(client, "intact")) == ("version_lost", 4)
    client.ok({"op": "partition.configure", "history_ms": 0})
    client.ok({"op": "world.edit", "world": "w"})
    client.ok({"op": "world.fork", "world": "child", "from": "w"})
    worker = replace_worker(worker)
    assert outcome(client) == outcome(client, "child") == "version_lost"
    client.ok(remedy)
    assert outcome(client) == cost
    replace_worker(worker)
    assert (outcome(client), outcome(client, "child")) == (cost, "version_lost")


def test_after_passes_only_for_a_client_that_was_told_and_edited_again(server, client, rolled_back):
    unaware = client.ok(toll(1))["version"]
    assert outcome(client, after=unaware) == outcome(client, after=unaware) == "version_lost"
    again = client.ok(toll(2))["version"]
    assert outcome(client, after=again) == 8
    assert outcome(client) == outcome(Client(server.redis), after=again) == "version_lost"


@pytest.mark.parametrize("history_ms", [0, 60000])
def test_a_lost_deletion_is_a_loss(server, client, history_ms):
    client.ok({"op": "partition.configure", "history_ms": history_ms})
    client.create("w")
    server.redis.save()
    deleted = client.ok({"op": "world.delete", "world": "w"})["version"]
    wait_until(lambda: client.create("other", replace=True)["version"][:13] > deleted[:13], "1 ms")
    restart(server)
    assert outcome(client) == "version_lost"


def test_a_reload_that_lost_nothing_is_no_loss(start_redis, start_worker):
    server = start_redis(tcp=True)
    settings = ["--checkpoint-after", "1KiB"]
    other, sleeper = (start_worker(server.url, arguments=settings) for _ in range(2))
    client = Client(server.redis)
    client.ok({"op": "partition.configure", "history_ms": 0})
    client.create("w")
    sleeper.wait_for_log('event="serving"')
    sleeper.process.send_signal(signal.SIGSTOP)
    try:
        for terrain in range(40, 2, -1):
            client.ok(toll(2, terrain))
        other.wait_for_log("wrote a checkpoint")
        other.stop()
    finally:
        sleeper.process.send_signal(signal.SIGCONT)
    assert outcome(client) == 6

    history = server.redis.info()["master_replid"]
    start_redis("--replicaof", "127.0.0.1", str(server.port))
    wait_until(lambda: server.redis.info()["master_replid"] != history, "the first replica")
    loads = sleeper.log().count('event="serving"')
    server.redis.client_kill_filter(_type="normal", skipme=True)
    sleeper.wait_for_log('event="serving"', loads + 1)
    assert outcome(client) == 6 and "rolled" not in sleeper.log()


def test_the_c_clients_replay_ends_a_loss(server, start_configured, open_library):  # noqa: F811
    start_configured()
    game, client = open_library(server.url), Client(server.redis)
    assert outcome(client) == 4
    server.redis.save()
    game.ok(toll(1))
    game.ok({"op": "world.fork", "world": "match", "from": "w"})
    game.ok(toll(2))
    restart(server)
    assert cost_in_c(game) == 8
    assert (outcome(client), outcome(client, "match")) == (8, 6)


def test_the_c_client_tells_the_game_of_anothers_loss(
    server, client, rolled_back, open_library  # noqa: F811
):
    game = open_library(server.url)
    game.ok(toll(1))
    assert cost_in_c(game) == "version_lost"
    assert game.call("accept", "w")
    assert cost_in_c(game) == outcome(client) == 6


def test_a_replay_does_not_hide_anothers_loss(server, start_configured, open_library):  # noqa: F811
    start_configured()
    game, other = open_library(server.url), Client(server.redis)
    assert outcome(other) == 4
    other.ok(toll(2))
    game.ok(toll(1))
    game.process.send_signal(signal.SIGSTOP)  # or it might replay before the world is back
    try:
        server.redis.flushall()
        assert outcome(other) == "version_lost"
    finally:
        game.process.send_signal(signal.SIGCONT)
    assert cost_in_c(game) == "version_lost"
    game.ok(toll(3))
    assert cost_in_c(game) == "version_lost"
    assert game.call("accept", "w")
    assert cost_in_c(game) == 8


@pytest.mark.parametrize("has_other_editor", [False, True])
@pytest.mark.parametrize("making", [[CREATE], [FORK], [CREATE, DELETE, CREATE]])
def test_a_replay_does_not_make_a_world_anew(
    server, client, open_library, making, has_other_editor  # noqa: F811
):
    game = open_library(server.url)
    for edit in [{**CREATE, "world": "parent"}, *making, toll(1)]:
        game.ok(edit)
    if has_other_editor:
        client.ok(toll(2))
    restart(server)
    game.ok({"op": "info", "world": "parent"})  # after the replay
    assert outcome(client) == ("version_lost" if has_other_editor else 6)
    game.ok({**CREATE, "replace": True})
    assert cost_in_c(game) == outcome(client) == 4


def test_a_job_waits_for_another_clients_replay(
    server, client, rolled_back, open_library  # noqa: F811
):
    game = open_library(server.url)
    game.ok({"op": "info", "world": "intact"})
    pushes = server.redis.info("commandstats")["cmdstat_rpush"]["calls"]
    job = game.submit(path_job("w"))
    wait_until(
        lambda: server.redis.info("commandstats")["cmdstat_rpush"]["calls"] > pushes, "a refusal"
    )
    client.ok(toll(2))
    assert game.wait(job)["answers"][0]["cost"] == 6


@pytest.mark.parametrize("world", ["rolled back", "gone"])
def test_save_keeps_a_file_that_may_have_what_was_lost(server, client, run, folder, world):
    client.create("intact")
    if world == "gone":
        server.redis.save()
    client.create("w")
    if world == "rolled back":
        server.redis.save()
    client.ok(toll(2))
    run("save", "good", "--redis", server.url)
    good = (folder / "good").read_bytes()
    restart(server)
    assert outcome(client, "intact") == 4
    assert '"w"' in run("save", "good", "--redis", server.url, status=1)
    assert (folder / "good").read_bytes() == good
    run("save", "new", "--redis", server.url)
    run("restore", "good", "--replace", "--redis", server.url)
    assert outcome(client) == 6
    run("save", "good", "--redis", server.url)


def width(client, world="w"):
    return client.ok({"op": "info", "world": world})["width"]


def test_a_changed_file_replaces_its_world_and_keeps_what_was_edited(server, start_configured):
    client = Client(server.redis)
    for cells in (5, 6, 5):
        worker = start_configured(cells)
        assert width(client) == cells
        worker.stop()
    worker = start_configured(5)
    version = client.ok(toll(2))["version"]
    worker.stop()
    worker = start_configured(5)
    assert outcome(client) == 6 and len(client.ok({"op": "worlds"})["worlds"]) == 1
    worker.stop()

    start_configured(7).wait_for_log(f'kept_as="w:{version}"')
    assert (outcome(client), outcome(client, f"w:{version}")) == ("version_lost", 6)
    client.ok(ACCEPT)
    assert (outcome(client), width(client)) == (4, 7)


@pytest.mark.parametrize("limit", [{"max_worlds": 1}, {"max_side": 5}])
def test_an_edited_world_stays_if_limits_forbid_replacing_it(server, start_configured, limit):
    client = Client(server.redis)
    worker = start_configured(5)
    assert outcome(client) == 4
    client.ok(toll(2))
    client.ok({"op": "partition.configure", **limit})
    worker.stop()
    worker = start_configured(7)
    assert (outcome(client), width(client)) == (6, 5)
    assert "limits" in worker.log() and "replaced" not in worker.log()
    client.ok({"op": "partition.configure", "max_worlds": 2, "max_side": 7})
    worker.stop()
    start_configured(7)
    assert outcome(client) == "version_lost"


def test_a_configured_world_that_limits_refuse_is_an_error(server, start_configured):
    client = Client(server.redis)
    client.send({"op": "partition.configure", "max_side": 4})
    worker = start_configured(5)
    assert outcome(client) == "unknown_world"
    assert "limits refuse" in worker.log()


@pytest.mark.parametrize("limit", ["proto-max-bulk-len", "client-query-buffer-limit"])
def test_a_configured_world_over_the_request_limit_stops_the_worker(
    server, start_configured, limit
):
    server.redis.config_set(limit, 1 << 20)
    worker = start_configured(2000, height=1000)
    assert worker.process.wait(PATIENCE) == 1 and limit in worker.log()
    worker.stopped = True


def test_a_changed_file_is_taken_up_in_each_partition(server, start_configured):
    names = ["edited", "unedited"]
    edited, unedited = (Client(server.redis, name) for name in names)
    worker = start_configured(5, partitions=names)
    assert width(edited) == width(unedited) == 5
    version = edited.ok(toll(2))["version"]
    worker.stop()
    start_configured(7, partitions=names)
    assert (outcome(edited), outcome(edited, f"w:{version}")) == ("version_lost", 6)
    assert (outcome(unedited), width(unedited)) == (4, 7)
    assert len(unedited.ok({"op": "worlds"})["worlds"]) == 1


def test_workers_with_different_files_do_not_undo_each_other(server, start_configured):
    client = Client(server.redis)
    old = start_configured(5)
    assert width(client) == 5
    new = start_configured(6)
    new.wait_for_log("replaced a world")
    wait_until(lambda: server.redis.hlen(client.key("workers")) == 2, "their heartbeats")
    old.stop()
    start_configured(5).wait_for_log("a newer file has replaced")
    assert width(client) == 6 and server.redis.xlen(client.key("edits")) == 2
    new.stop()  # as when a deployment is rolled back
    wait_until(lambda: width(client) == 5, "the old file to return")


@pytest.mark.parametrize("cells, is_edited", [(5, False), (6, False), (6, True)])
def test_a_world_that_a_worker_of_level_1_configured(server, start_configured, cells, is_edited):
    client = Client(server.redis)
    body = '{"op":"world.create","world":"w","width":5,"height":1}'
    created = server.redis.xadd(client.key("edits"), {"body": body, "data": b"\1" * 5})
    server.redis.hset(client.key("state"), "preload:w", created)
    if is_edited:
        client.send(toll(2))
    worker = start_configured(cells)
    info = client.ok({"op": "info", "world": "w"})
    assert info["width"] == (5 if is_edited else cells)
    assert (info["version"] == created.decode()) == (cells == 5)
    assert ("differs from its file" in worker.log()) == is_edited
