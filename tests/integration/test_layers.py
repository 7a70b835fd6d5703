"""Terrain and cost layers from an entry's data. The model gets a change for each value."""

import json
import math
import random

import pytest
from harness import Client, path_job, wait_until
from model import Unit, World

PROFILES = [
    {"do": "profile", "name": "scout", "tags": ["shy"], "costs": {"2": 9900}},
    {"do": "profile", "name": "tank", "size": 2},
]


def layer(rect=(0, 0, 5, 1), name="threat", **fields):
    return {"do": "area", "name": name, "rect": rect, "penalty": "data", **fields}


def edit(*changes, world="w"):
    return {"op": "world.edit", "world": world, "changes": changes}


def apply_to_model(world, changes, data):
    for change in changes:
        key = "terrain" if change["do"] == "paint" else "penalty"
        parts = [name for name in world.features if name.split("#")[0] == change.get("name")]
        if change["do"] in ("switch", "remove"):
            world.apply([{**change, "name": name} for name in parts])
            continue
        world.apply([{"do": "remove", "name": name} for name in parts])
        if change.get(key) != "data":
            world.apply([change])
            continue
        cells, by_value = World.rect(*change["rect"]), {}
        for cell, value in zip(cells, data):
            by_value.setdefault(value, []).append(cell)
        data = data[len(cells) :]
        rest = {field: value for field, value in change.items() if field != "rect"}
        for value, cells in by_value.items():
            world.apply(
                [{**rest, "name": f"{rest.get('name')}#{value}", key: value, "cells": cells}]
            )


def random_changes(rng, world):
    """Layers that overlap, replace one another and cross the world's edges, and their data."""
    changes, data = [], b""
    names = sorted({name.split("#")[0] for name in world.features})
    if names:
        change = rng.choice([{"do": "remove"}, {"do": "switch", "active": False}])
        changes.append({**change, "name": rng.choice(names)})
    for name in rng.sample(["a", "b", "c", "paint", "plain"], 4):
        corner = [at + rng.randint(-12, 15) for at in world.origin]
        rect = [*corner, rng.randint(20, 80), rng.randint(10, 40)]
        extra = [{}, {}, {"only": ["shy"]}, {"except": ["shy"]}, {"cost": 3}]
        changes.append(layer(rect, name, **rng.choice(extra)))
        values = [0, 0, 1, 7, 255]
        if name == "paint":
            changes[-1], values = {"do": "paint", "rect": rect, "terrain": "data"}, [
                1,
                2,
                3,
            ] * 9 + [0]
        if name == "plain":
            changes[-1].update(name=rng.choice("abc"), penalty=2)
        else:
            data += bytes(rng.choices(values, k=rect[2] * rect[3]))
    return changes, data


@pytest.mark.parametrize("grid", ["square", "odd-r"])
def test_layers_cost_what_the_model_says(client, grid):
    rng = random.Random(grid)
    create = {"op": "world.create", "world": "w", "width": 70, "height": 36, "grid": grid}
    create.update(origin=[-9, 5], changes=PROFILES)
    terrain = bytes(rng.choices([1, 1, 1, 2], k=70 * 36))
    world = World(create, terrain)
    steps = [
        (create, terrain, "scout"),
        ({"op": "world.edit", "world": "w"}, b"", "tank"),
        ({"op": "world.fork", "world": "fork", "from": "w"}, b"", "scout"),
        ({"world": "fork"}, b"", "default"),  # a what-if
    ]
    for body, first, profile in steps:
        changes, data = random_changes(rng, world)
        apply_to_model(world, changes, data)
        body = {**body, "changes": body.get("changes", []) + changes}
        if "op" in body:
            client.ok(body, first + data)
            body, data = {"world": body["world"]}, None
        unit = Unit(world, profile)
        start, *goals = rng.sample(sorted(unit.cost), 13)
        truth = unit.costs([start])
        queries = [{"from": start, "to": goal} for goal in goals]
        for mode in "exact", "fast":
            job = {**body, "op": "path", "profile": profile, "mode": mode, "queries": queries}
            for goal, result in zip(goals, client.ok(job, data)["results"]):
                cost, least = result.get("cost", math.inf), truth.get(goal, math.inf)
                assert least * 0.9999 <= cost <= least * (1.0001 if mode == "exact" else 1.15)


def test_wrong_data_changes_nothing(client):
    version = client.create("w", 5, 1)["version"]
    paint = {"do": "paint", "rect": [0, 0, 2, 1], "terrain": "data"}
    create = {"op": "world.create", "world": "w", "replace": True, "width": 5, "height": 1}
    for changes, size, message in [
        ([layer()], None, "data: changes[0].penalty takes 5 bytes"),
        ([layer(), paint], 6, "data: changes[1].terrain takes 2 bytes"),
        ([layer(), paint], 8, "data: 1 bytes are left over"),
        ([layer([0, 0, 1 << 28, 1 << 28])], 5, "data: changes[0].penalty takes"),
        ([layer(penalty=3)], 5, "data: "),
        ([layer(penalty="Data")], 5, "changes[0].penalty: expected"),
        ([{"do": "paint", "cells": [[0, 0]], "terrain": "data"}], 1, "changes[0].terrain: "),
    ]:
        data = size and b"\7" * size
        for body, sent in [
            (edit(*changes), data),
            (path_job("w", changes=changes), data),
            ({**create, "fill": 1, "changes": changes}, data),
            ({**create, "changes": changes}, b"\1" * 5 + (data or b"")),
        ]:
            error = client.error(body, sent)
            assert (error["code"], error["message"][: len(message)]) == ("bad_request", message)
    assert client.ok({"op": "info", "world": "w"})["version"] == version
    huge = path_job("w", changes=[layer([0, 0, 4096, 4096])])
    assert client.error(huge, bytes(4096 * 4096))["code"] == "too_large"
    client.ok({**create, "fill": 2, "changes": [layer()]}, bytes([0, 9, 0, 0, 0]))
    assert client.cost("w") == 17


def test_piling_layers_on_one_tile_counts_as_work(client):
    client.create("w", 5, 1)
    changes = [layer([0, 0, 1, 1], f"{number:05}") for number in range(8200)]
    assert client.error(edit(*changes), bytes(len(changes)))["code"] == "too_large"


def test_fields_on_what_ifs_that_differ_only_in_data_are_not_confused(client):
    client.create("w", 5, 1)
    job = {"op": "field", "world": "w", "queries": [{"to": [4, 0]}], "changes": [layer()]}
    keys = [client.ok(job, bytes([0, toll, 0, 0, 0]))["results"][0]["key"] for toll in (1, 7)]
    assert keys[0] != keys[1]


def test_a_jobs_data_survives_reclaiming_and_retrying(server, start_worker, run):
    client = Client(server.redis)
    worker = start_worker(server.url)
    client.create("w", 5, 1)
    worker.stop()
    job = path_job("w", changes=[layer([0, 0, 1000, 1000])])
    data = bytes([0, 9]).ljust(1000 * 1000, b"\0")
    dying = client.send(job, data)
    server.redis.xreadgroup("workers", "dead-1", {client.key("jobs"): ">"})
    for other in "dead-2", "dead-3":
        server.redis.xautoclaim(client.key("jobs"), "workers", other, 0)
    reclaimed = client.send(job, data)
    server.redis.xreadgroup("workers", "dead-1", {client.key("jobs"): ">"})
    waiting = [client.send(job, data) for _ in range(8)]
    start_worker(server.url, arguments=["--lease", "1s", "--max-attempts", "3"])
    for entry in reclaimed, *waiting:
        assert client.wait(entry)["results"][0]["cost"] == 13
    assert client.wait(dying)["error"]["code"] == "failed"
    assert run("dead", "retry", "all", "--redis", server.url).startswith("retried 1;")
    again = json.loads(server.redis.blpop(client.key(f"reply:{client.name}"), 60)[1])
    assert (again["id"], again["results"][0]["cost"]) == (dying, 13)


def test_a_new_worker_gets_layers_from_the_checkpoint_and_the_log(server, start_worker):
    client = Client(server.redis)
    worker = start_worker(server.url, arguments=["--checkpoint-after", "1KiB"])
    client.create("w", 5, 1, replace=True)
    client.ok({"op": "partition.configure", "history_ms": 0})

    def has_layer_in_checkpoint():
        client.ok(edit(layer([0, 0, 50, 50])), b"\2" * 2500)
        return (server.redis.lindex(client.key("checkpoint"), 0) or bytes(9))[8] == 4

    wait_until(has_layer_in_checkpoint, "a checkpoint")
    client.ok(edit(layer(name="fog")), bytes([0, 9, 0, 0, 0]))
    worker.stop()
    start_worker(server.url)
    assert client.cost("w") == 21


def test_send_gives_its_data_to_a_layer(server, client, run, folder):
    client.create("w", 5, 1)
    (folder / "w.txt").write_text(".....\n")
    (folder / "threat.bin").write_bytes(bytes([0, 9, 0, 0, 0]))
    create = {"op": "world.create", "world": "new", "width": 5, "height": 1, "terrain": [[1] * 5]}
    for where in ["--redis", server.url], ["--map", "w.txt"]:
        for requests in [
            [path_job("w", changes=[layer()])],
            [{**create, "changes": [layer()]}, path_job("new")],
            [edit(layer()), path_job("w")],
        ]:
            lines = run("send", json.dumps(requests), "--data", "threat.bin", *where).splitlines()
            assert json.loads(lines[-1])["results"][0]["cost"] == 13


def test_a_layer_in_world_coordinates_has_a_byte_for_each_cell(client):
    client.create("w", 5, 1, cell_size=16, offset=[100, 0])
    change = {**edit(layer([84, 0, 64, 16])), "coordinates": "world"}
    assert client.error(change, bytes(64 * 16))["message"].startswith("data: ")
    client.ok(change, bytes([50, 0, 9, 0]))
    assert client.cost("w") == 13
