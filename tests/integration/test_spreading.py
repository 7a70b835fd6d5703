"""One game over several partitions: the recipe of docs/scaling.md, the C client and commands."""

import errno
import json
import os
import re
import shlex
import signal
import zlib

import pytest
from harness import Client, free_port, paint_edit, path_job, wait_until
import test_client
from test_topologies import ROOT, cluster, start_cluster

open_library = test_client.open_library
RECIPE = (ROOT / "docs/scaling.md").read_text().split("## Past one Redis")[1]
CREATE = {"op": "world.create", "width": 5, "height": 1, "fill": 1}


def example(language):
    return re.search(rf"```{language}\n(.*?)```", RECIPE, re.S).group(1)


def place_of(world, count):
    return zlib.crc32(world.encode()) % count


def world_in(place, count):
    return next(name for i in range(9999) if place_of(name := f"w{i}", count) == place)


def cost(game, world):
    return game.ok(path_job(world))["answers"][0]["cost"]


def threads_of(game):
    return len(os.listdir(f"/proc/{game.process.pid}/task"))


def test_the_recipe_on_a_cluster(start_redis, start_worker, open_library, run, folder):
    nodes = start_cluster(
        lambda *flags: start_redis(*flags, "--cluster-require-full-coverage", "no", tcp=True)
    )
    url = "redis://" + ",".join(f"127.0.0.1:{node.port}" for node in nodes)
    config = folder / "pathyard.yaml"
    config.write_text(re.sub(r"redis://.*", url, example("yaml")))
    for name in ("keep", "cave"):
        (folder / f"{name}.txt").write_text(".....\n" * 5)
    start_worker(url, arguments=["--config", config])
    homes = {
        f"game-{i}": nodes[cluster(nodes[0], "KEYSLOT", f"game-{i}") // 5462] for i in range(64)
    }
    clients = {name: Client(node.redis, name) for name, node in homes.items()}
    for client in clients.values():
        wait_until(lambda: client.ask({"op": "info", "world": "keep"})["status"] == "ok", "keep")
    _, forked, path, stressed = (
        run(*shlex.split(line)[1:], "--config", config) for line in example("sh").splitlines()[2:]
    )
    assert json.loads(forked)["partition"] == f"game-{place_of('cave/17', 64)}"
    assert "cost 4" in path and stressed.splitlines()[-1].split()[1:3] == ["500", "0"]
    listed = run("send", '{"op":"worlds"}', "--config", config).splitlines()
    assert sum(len(json.loads(line)["worlds"]) for line in listed) == 2 * 64 + 1

    # The C client puts each fork where the manual's Python looks for it.
    python = {}
    exec(example("python"), python)
    game = open_library(url, partition="game-0~63")
    worlds = {f"raid/{i}": None for i in range(200)}
    for request in [game.submit({"from": "cave"}, "world.fork", world) for world in worlds]:
        assert not game.wait(request)["error"]
    for world in worlds:
        worlds[world] = re.search("{(.*)}", python["key_prefix"](world)).group(1)
        assert clients[worlds[world]].cost(world) == 4

    # The URL's first node goes silent. Its requests wait, in order, and the others go on.
    held = [world for world, partition in worlds.items() if homes[partition] is nodes[0]]
    patient = open_library(url, partition="game-0~63", timeout_ms=600000)
    assert all(cost(patient, world) == 4 for world in worlds)
    nodes[0].process.send_signal(signal.SIGSTOP)
    try:
        for world in held:
            patient.submit(paint_edit(world, [0, 0, 5, 5], 2))
        waiting = [patient.submit(path_job(world)) for world in held]
        assert all(cost(patient, world) == 4 for world in worlds if world not in held)
    finally:
        nodes[0].process.send_signal(signal.SIGCONT)
    assert all(patient.wait(request)["answers"][0]["cost"] == 8 for request in waiting)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP], ids=["dead", "hung"])
def test_a_replica_takes_over_from_a_cluster_node(start_redis, start_worker, open_library, ending):
    flags = ["--cluster-require-full-coverage", "no", "--cluster-node-timeout", "1500"]
    flags += ["--repl-diskless-sync-delay", "0", "--cluster-replica-validity-factor", "0"]
    nodes = start_cluster(lambda *more: start_redis(*more, *flags, tcp=True))
    bus = free_port()
    replica = start_redis("--cluster-enabled", "yes", "--cluster-port", str(bus), *flags, tcp=True)
    cluster(nodes[0], "MEET", "127.0.0.1", replica.port, bus)
    primary = cluster(nodes[0], "MYID")
    wait_until(lambda: primary in cluster(replica, "NODES"), "the meeting")
    cluster(replica, "REPLICATE", primary)
    for node in nodes:
        wait_until(lambda: b"slave" in cluster(node, "NODES"), "word of the replica")
    url = "redis://" + ",".join(f"127.0.0.1:{node.port}" for node in nodes)
    start_worker(url, partitions=["game-0~15"], arguments=["--redis-timeout", "2s"])
    game = open_library(url, partition="game-0~15")
    worlds = [world_in(i, 16) for i in range(16)]
    for world in worlds:
        game.ok({**CREATE, "world": world})
    wait_until(lambda: replica.redis.dbsize(), "the first copy")

    # The replica is cut off, so that the failover loses edits that were answered.
    replica.redis.config_set("masterauth", "wrong")
    nodes[0].redis.client_kill_filter(_type="slave")
    for world in worlds:
        game.ok(paint_edit(world, [0, 0, 5, 1], 3))
    nodes[0].process.send_signal(ending)
    try:
        edits = [game.submit(paint_edit(world, [2, 0, 1, 1], 5)) for world in worlds]
        jobs = [game.submit(path_job(world)) for world in worlds]
        assert [game.wait(edit)["error"] for edit in edits] == [""] * 16
        assert [game.wait(job)["answers"][0]["cost"] for job in jobs] == [14] * 16
        assert replica.redis.info()["role"] == "master"
    finally:
        nodes[0].process.kill()


@pytest.fixture
def four(server, start_worker):
    """A client of each of four partitions that one worker serves."""
    start_worker(server.url, partitions=["p0~3"])
    return [Client(server.redis, f"p{i}") for i in range(4)]


def test_a_request_goes_to_its_world_or_to_a_named_partition(server, four, open_library):
    game = open_library(server.url, partition="p0~2,p3")
    for i in range(4):
        game.ok({**CREATE, "world": "base", "fill": i + 1}, partition=f"p{i}")
    assert [client.cost("base") for client in four] == [4, 8, 12, 16]
    assert cost(game, "base") == 4 * (place_of("base", 4) + 1)
    assert game.ok({"op": "worlds"}, partition="p2")["json"]["worlds"]
    assert "needs a world or a partition" in game.ask(op="worlds")["json"]["error"]["message"]
    assert game.submit(op="worlds", partition="p4") == -errno.EINVAL


def test_only_partitions_in_use_are_connected(server, open_library):
    game = open_library(server.url, partition="p0~63")
    game.submit(path_job(world_in(9, 64)))
    wait_until(lambda: server.redis.xlen("pathyard:{p9}:jobs"), "the job")
    wait_until(lambda: game.call("trouble") == "", "the first partition")
    assert len(server.redis.client_list()) == 1 + 2 * 2
    for i in range(64):
        game.submit(op="worlds", partition=f"p{i}")
    wait_until(lambda: len(server.redis.keys("*:jobs")) == 64, "the jobs")
    wait_until(lambda: threads_of(game) <= 9, "few threads")


def test_a_stuck_partition_leaves_room_for_the_others(server, four, open_library):
    game = open_library(server.url, partition="p0,unserved", max_pending=16)
    taken = [game.submit(op="worlds", partition="unserved") for _ in range(16)]
    assert taken == [*range(1, 13), *[-errno.EAGAIN] * 4]
    taken = [game.submit(op="worlds", partition="p0") for _ in range(5)]
    assert taken.pop() == -errno.EAGAIN
    assert not any(game.wait(request)["error"] for request in taken)


def test_a_small_limit_still_leaves_a_place_for_each(server, four, open_library):
    game = open_library(server.url, partition="p0~3,unserved", max_pending=8)
    assert sum(game.submit(op="worlds", partition="unserved") > 0 for _ in range(8)) == 4
    assert all(game.submit(op="worlds", partition=f"p{i}") > 0 for i in range(4))


@pytest.mark.parametrize("partitions", ["p0", "p0~3"])
def test_deadlines_hold_while_redis_is_silent(server, four, open_library, partitions):
    game = open_library(server.url, partition=partitions, timeout_ms=600000)
    game.ok({**CREATE, "world": "w"})
    server.process.send_signal(signal.SIGSTOP)
    try:
        game.submit(paint_edit("w", [0, 0, 5, 1], 2))
        # The second is submitted while the client waits for Redis to take the first.
        for _ in range(2):
            assert game.ask({**path_job("w"), "deadline_ms": 50})["error"] == "expired"
        game.submit(paint_edit("w", [0, 0, 5, 1], 3))
        assert game.ask("[", world="w")["error"] == "bad_request"
    finally:
        server.process.send_signal(signal.SIGCONT)
    assert cost(game, "w") == 12


def test_each_partition_gets_its_lost_edits_back(server, four, open_library):
    game = open_library(server.url, partition="p0~3")
    worlds = [world_in(i, 4) for i in range(4)]
    for world in worlds:
        game.ok({**CREATE, "world": world})
        game.ok(paint_edit(world, [0, 0, 5, 1], 3))
    server.stop()
    wait_until(lambda: game.call("trouble").startswith("partition p"), "the cause")
    server.start()
    assert [cost(game, world) for world in worlds] == [12] * 4


def test_commands_over_several_partitions(server, four, run, folder):
    flags = ["--redis", server.url, "--partition", "p0~3"]
    (folder / "map.txt").write_text(".....\n")
    assert "into 4 partitions" in run("load", "base", "map.txt", *flags)
    assert "p0, with 0 of 4" in run("load", "base", "map.txt", *flags, status=1)
    run("send", json.dumps(paint_edit("base", [0, 0, 5, 1], 2)), "--everywhere", *flags)
    assert [client.cost("base") for client in four] == [8] * 4
    four[3].create(world_in(3, 4))
    assert "←" in run("field", world_in(3, 4), "0,0", "--draw", *flags).replace("<", "←")
    assert "choose one" in run("save", "file", *flags, status=1)
    assert "choose one" in run("send", '{"op":"partition.restore"}', *flags, status=1)


def test_doubling_the_partitions(server, four, run):
    def flags(partitions):
        return ["--redis", server.url, "--partition", partitions]

    worlds = [world_in(i, 4) for i in range(4)]
    run("send", *(json.dumps({**CREATE, "world": world}) for world in worlds), *flags("p0~1"))
    for i in range(2):
        run("save", "file", *flags(f"p{i}"))
        run("restore", "file", "--replace", *flags(f"p{i + 2}"))
    for world in worlds:
        assert run("reach", world, "0,0", "4,0", *flags("p0~3")) == "reachable\n"


@pytest.mark.parametrize("shards, instances", [(3, 10), (5, 2)])
def test_stress_uses_each_instance(server, four, run, shards, instances):
    flags = ["--shards", shards, "--instances", instances, "--mix", "edit=1", "--requests", 300]
    flags += ["--size", 16, "--json", "--redis", server.url, "--partition", "p0~3"]
    report = json.loads(run("stress", *flags))
    assert (report["instances"], report["partitions"], report["all"]["ok"]) == (instances, 4, 300)
    entries = [entry for client in four for _, entry in server.redis.xrange(client.key("edits"))]
    edits = [json.loads(entry.get(b"body", "{}")) for entry in entries]
    assert len({edit["world"] for edit in edits if edit.get("op") == "world.edit"}) == instances
    assert not any(client.ok({"op": "worlds"})["worlds"] for client in four)


def test_ranges_of_names(server, run):
    def status(partitions, **options):
        return run("status", "--json", "--redis", server.url, "--partition", partitions, **options)

    names = [json.loads(line)["partition"] for line in status("a08~10, 9~10,b0..3").splitlines()]
    assert names == ["a08", "a09", "a10", "9", "10", "b0..3"]
    for mistake in ("a3~1", "a~3", "a0~", "a0~a3", "a0~1~2"):
        assert "as in game-0~63" in status(mistake, status=2)
    assert "at most 256" in status("a0~18446744073709551615", status=2)
