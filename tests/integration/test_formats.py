"""What earlier releases stored must open, whole, in this one. The fixtures never change."""

import json
import os
import pathlib

import pytest
from harness import Client, Worker, wait_until

FIXTURES = pathlib.Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


def terrain_of_all(client, version):
    worlds = [world["world"] for world in client.ok({"op": "worlds"})["worlds"]]
    replies = [client.ok({"op": "terrain", "world": world}) for world in worlds]
    found = {reply["world"]: [reply["region"], reply["rows"]] for reply in replies}
    for world in worlds if version >= 2 else []:
        found[world] += features_of(client, world)
    return found


def features_of(client, world):
    """Its names, and the exact costs of going anywhere from one cell, for each profile."""
    info = client.ok({"op": "info", "world": world})
    found = [{key: info[key] for key in ("grid", "areas", "links", "fences", "inactive")}]
    for profile in info["profiles"]:
        job = {"world": world, "profile": profile}
        query = {"from": [info["origin"][0] + 2, info["origin"][1] + 2], "max_cost": 999}
        cells = client.ok({"op": "range", **job, "queries": [query]})["results"][0]["cells"]
        gates = client.ok({"op": "regions", **job})["gates"]
        found += [[profile, len(cells), round(sum(cell[2] for cell in cells), 2), gates]]
    return found


def stored_edits(version):
    lines = (FIXTURES / f"edits-{version}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def expected_terrain(version):
    return json.loads((FIXTURES / f"terrain-{version}.json").read_text())


def add_edits(client, edits):
    for edit in edits:
        fields = {"client": client.name, "id": edit["at"], "body": json.dumps(edit["body"])}
        fields.update({"data": bytes(edit["data"])} if "data" in edit else {})
        client.redis.xadd(client.key("edits"), fields, id=edit["at"])


def check_outcomes(client, edits):
    for edit in edits:
        reply = client.wait(edit["at"])
        assert (reply.get("version") or reply["error"]["code"]) == edit["outcome"]


def test_an_edit_stream_replays_to_the_same_worlds(client, version):
    add_edits(client, stored_edits(version))
    check_outcomes(client, stored_edits(version))
    assert terrain_of_all(client, version) == expected_terrain(version)


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_checkpoint_stands_for_the_edits_before_it(server, start_worker, number):
    version = min(number, 2)  # format 3 has the worlds of format 2, at feature level 2
    client = Client(server.redis)
    server.redis.rpush(
        client.key("checkpoint"), (FIXTURES / f"checkpoint-{number}.bin").read_bytes()
    )
    later = [edit for edit in stored_edits(version) if edit.get("after_checkpoint")]
    add_edits(client, later)
    start_worker(server.url)
    check_outcomes(client, later)
    assert terrain_of_all(client, version) == expected_terrain(version)


def test_saved_worlds_are_restored(run, server, client, version):
    run("restore", FIXTURES / f"worlds-{version}.bin", "--redis", server.url)
    assert terrain_of_all(client, version) == expected_terrain(version)


def test_saving_keeps_everything_in_format_2(run, server, client, folder, version):
    add_edits(client, stored_edits(version))
    check_outcomes(client, stored_edits(version))
    run("save", "saved", "--redis", server.url)
    assert (folder / "saved").read_bytes()[8] == 2
    run("restore", "saved", "--replace", "--redis", server.url)
    assert terrain_of_all(client, version) == expected_terrain(version)


def test_level_1_restores_what_is_saved_now(
    run, server, client, start_redis, folder, version, request
):
    program = os.environ.get("PATHYARD_LEVEL_1_BIN")
    if not program:
        pytest.skip("PATHYARD_LEVEL_1_BIN does not name a program of level 1")
    add_edits(client, stored_edits(version))
    check_outcomes(client, stored_edits(version))
    run("save", "saved", "--redis", server.url)
    other = start_redis()
    request.addfinalizer(Worker(program, other.url, folder / "old.log").kill)
    old = Client(other.redis)
    old.ok({"op": "partition.restore"}, (folder / "saved").read_bytes())
    assert terrain_of_all(old, version) == expected_terrain(version)


def check_format_4(client):
    """Worlds with a frame, two cost layers, and each trait that the format added. The threat is
    0, 1, 2, 3, 4, 0, ... from x = -4, and the wall is at x = 20."""
    info = client.ok({"op": "info", "world": "keep"})
    assert (info["cell_size"], info["offset"], info["inactive"]) == (16, [100.5, -8], ["fog"])
    assert client.ok({"op": "info", "world": "hexes"})["cell_size"] == 0.5
    for world, profile, start, goal, cost in [
        ("keep", "default", (0, 0), (1, 0), 1),
        ("raid", "default", (0, 0), (1, 0), 9),
        ("keep", "sapper", (1, 1), (3, 1), 4),
        ("keep", "sapper", (19, 1), (21, 1), 37.5),
        ("keep", "default", (19, 1), (21, 1), "unreachable"),
        ("keep", "disc", (19, 1), (5, 1), "start_blocked"),
    ]:
        assert client.cost(world, start, goal, profile=profile, mode="exact") == cost
    sight = {"op": "sight", "world": "keep", "queries": [{"from": [3, 4], "to": [4, 4]}]}
    assert client.ok(sight)["results"][0]["clear"] is False


def test_a_checkpoint_of_format_4_is_loaded(server, start_worker):
    client = Client(server.redis)
    server.redis.rpush(client.key("checkpoint"), (FIXTURES / "checkpoint-4.bin").read_bytes())
    start_worker(server.url)
    check_format_4(client)


def test_saved_worlds_of_format_4_are_restored(run, server, client):
    run("restore", FIXTURES / "worlds-4.bin", "--redis", server.url)
    check_format_4(client)


def test_saved_floors_and_heights_are_restored(run, server, client):
    """The house of test_heights.py with a lift, and a fork that has neither that nor stairs."""
    run("restore", FIXTURES / "worlds-4-floors.bin", "--redis", server.url)
    info = client.ok({"op": "info", "world": "shut"})
    assert [info[key] for key in ("floors", "up", "ramps", "inactive")] == [
        2,
        "z",
        ["stairs"],
        ["stairs"],
    ]
    assert client.cost("w", (21, 3), (22, 3, 1)) == client.cost("w", (50, 12), (50, 12, 1)) == 1
    assert client.cost("shut", (21, 3), (22, 3, 1)) == "unreachable"
    heights = {"op": "terrain", "world": "w", "heights": True, "floor": 1, "region": [21, 3, 2, 1]}
    assert client.ok(heights)["rows"] == [[None, 1, 1.5, 1]]


def test_level_1_leaves_format_4_to_a_newer_worker(server, start_worker, folder, request):
    program = os.environ.get("PATHYARD_LEVEL_1_BIN")
    if not program:
        pytest.skip("PATHYARD_LEVEL_1_BIN does not name a program of level 1")
    client = Client(server.redis)
    checkpoint = (FIXTURES / "checkpoint-4.bin").read_bytes()
    server.redis.rpush(client.key("checkpoint"), checkpoint)
    old = Worker(program, server.url, folder / "old.log")
    request.addfinalizer(old.kill)
    job = client.send({"op": "info", "world": "keep"})
    wait_until(lambda: "it has format 4" in old.log(), "the refusal")
    assert client.unread() == 0
    start_worker(server.url)
    assert client.wait(job)["status"] == "ok"
    check_format_4(client)
    assert server.redis.lrange(client.key("checkpoint"), 0, -1) == [checkpoint]
