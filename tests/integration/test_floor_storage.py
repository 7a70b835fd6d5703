"""Floors, ramps and heights in exported, saved and checkpointed worlds."""

import random
import struct

import pytest
from harness import Client
from simulated_floors import FloorSimulation


def without_names(reply):
    return {key: value for key, value in reply.items() if key not in ("id", "world", "version")}


def everything_about(client, world, queries):
    info = client.ok({"op": "info", "world": world})
    jobs = [{"op": "path", "mode": "exact", "profile": "unit", "queries": queries}]
    jobs += [{"op": "terrain", "floor": floor} for floor in range(info["floors"])]
    return [
        without_names(reply) for reply in [info, *(client.ok({**j, "world": world}) for j in jobs)]
    ]


@pytest.mark.parametrize("seed", range(6))
def test_a_stored_world_gives_the_same_answers(
    server, client, run, start_redis, start_worker, seed
):
    made = FloorSimulation(seed)
    body, data = made.create()
    if seed % 2:
        heights = [random.Random(at).uniform(-9, 9) for at in range(len(data))]
        body.update(heights=True, up="yz"[seed % 3 == 0])
        data += struct.pack(f"<{len(heights)}f", *heights)
    client.ok(body, data)
    changes = [made.change() for _ in range(4)]
    client.ok({"op": "world.fork", "from": "w", "world": "fork", "changes": changes})
    queries = [{"from": made.spot(), "to": made.spot()} for _ in range(30)]
    expected = {world: everything_about(client, world, queries) for world in ("w", "fork")}

    run("export", "fork", "fork.pathyard", "--redis", server.url)
    run("load", "copy", "fork.pathyard", "--redis", server.url)
    assert everything_about(client, "copy", queries) == expected["fork"]

    other = start_redis()
    start_worker(other.url)
    run("save", "saved", "--redis", server.url)
    run("restore", "saved", "--redis", other.url)
    for world in expected:
        assert everything_about(Client(other.redis), world, queries) == expected[world]
