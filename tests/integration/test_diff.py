"""`diff` against the model: it covers all that differs, and little more."""

import copy
import os
import random

import pytest

from harness import paint_edit, wait_until, wall
from model import STEPS, Unit, World, plus
from simulated import GRIDS, Simulation

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 8))
SLACK = 5  # cells: a bucket of 4 x 4, and its neighbours


def diff(client, since, **fields):
    reply = client.ok({"op": "diff", "world": "w", "since": since, **fields})
    return reply["rects"], reply["cheaper"]


def edit(client, *changes, data=None):
    return client.ok({"op": "world.edit", "world": "w", "changes": changes}, data)["version"]


def cells_in(rects):
    return {cell for rect in rects for cell in World.rect(*rect)}


def compare(before, after):
    """The places that differ between two of the model's units, and whether any is cheaper."""
    differing, is_cheaper = set(), False
    for cell in before.cost.keys() | after.cost.keys():
        states = [
            (u.cost.get(cell), u.edges.get(cell, {}), cell in u.zone) for u in (before, after)
        ]
        if states[0] != states[1]:
            differing.add(cell)
            (was, had, was_zone), (cost, has, is_zone) = states
            is_cheaper |= cost is not None and (was is None or cost < was or was_zone > is_zone)
            is_cheaper |= any(there not in had or toll < had[there] for there, toll in has.items())
    links = [{(*link, cost) for link, cost in unit.links.items()} for unit in (before, after)]
    link_ends = {end for link in links[0] ^ links[1] for end in link[1:3]}
    return differing, link_ends, is_cheaper


def assert_agrees(answer, before, after):
    rects, cheaper = answer
    differing, link_ends, is_cheaper = compare(before, after)
    covered = cells_in(rects)
    assert not differing - covered
    # A link may be no short cut, and another way of charging may make no step cheaper.
    is_in_doubt = link_ends or before.rules.get("charge") != after.rules.get("charge")
    assert cheaper == is_cheaper or (cheaper and is_in_doubt)
    fences = {cell for edge in before.fenced ^ after.fenced for cell in edge if cell in after.cost}
    near = differing | link_ends | fences
    for _ in range(SLACK if near else 0):
        near |= {plus(cell, step) for cell in near for step in STEPS}
    assert not covered - near


def small_simulation(seed):
    made = Simulation(random.Random(seed), GRIDS[seed % len(GRIDS)])
    made.width, made.height = made.random.choice([(66, 34), (35, 65)])
    return made


@pytest.mark.parametrize("seed", range(SEEDS))
def test_it_agrees_with_the_model(client, seed):
    made = small_simulation(seed)
    body, data = made.create()
    world = World(copy.deepcopy(body), data)
    since, before = client.ok(body, data)["version"], Unit(world, "unit")
    for step in range(4):
        changes = [made.profile("unit")] if step == 2 else [made.change() for _ in range(1 + step)]
        what_if = diff(client, since, profile="unit", changes=changes)
        version = edit(client, *changes)
        world.apply(copy.deepcopy(changes))
        after = Unit(world, "unit")
        assert diff(client, since, profile="unit") == what_if
        assert_agrees(what_if, before, after)
        assert_agrees(diff(client, version, profile="unit", version=since), after, before)
        since, before = version, after


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_a_world_that_is_created_again_with_other_bounds(client, seed):
    made = small_simulation(seed)
    body, data = made.create()
    body["changes"] = [
        change for change in body["changes"][:9] if change["do"] in ("profile", "area")
    ]
    first = World(copy.deepcopy(body), data)
    since = client.ok(body, data)["version"]
    shift = [made.random.choice([0, 32, -3, 5]) for _ in "xy"]
    body.update(origin=plus(made.origin, shift), width=made.width + made.random.choice([1, 30]))
    cells = World.rect(*body["origin"], body["width"], body["height"])
    data = bytes(first.terrain.get(cell, 1) for cell in cells)
    client.ok(body, data)
    units = Unit(first, "unit"), Unit(World(body, data), "unit")
    assert_agrees(diff(client, since, profile="unit"), *units)


def test_what_does_not_act_or_was_undone_gives_nothing(client):
    since = client.create("w", 70, 70, changes=[wall(9, 9, 5, 5)])["version"]
    assert diff(client, since) == ([], False)
    edit(client, wall(30, 30, 9, 9), {"do": "area", "name": "a", "rect": [0, 0, 9, 9], "cost": 4})
    edit(client, {"do": "paint", "rect": [30, 30, 9, 9], "terrain": 1})
    edit(
        client,
        {"do": "switch", "name": "a", "active": False},
        {"do": "area", "name": "b", "rect": [0, 0, 70, 9], "block": True, "only": ["red"]},
        {"do": "area", "name": "in-a-wall", "rect": [9, 9, 5, 5], "penalty": 3, "stop": True},
        {"do": "link", "name": "into-a-wall", "from": [0, 0], "to": [10, 10], "cost": 1},
        {"do": "profile", "name": "default", "tags": ["blue"], "costs": {"7": 0}},
        {"do": "profile", "name": "red", "tags": ["red"]},
    )
    assert diff(client, since) == ([], False)
    assert diff(client, since, profile="red") == ([[0, 0, 70, 10]], False)
    client.ok({"op": "world.fork", "world": "copy", "from": "w"})
    client.ok({"op": "world.fork", "world": "w", "from": "copy", "replace": True})
    assert diff(client, since) == ([], False)


def test_a_layer_that_changes_in_one_corner(client):
    client.create("w", 200, 200)
    layer = {"do": "area", "name": "threat", "rect": [0, 0, 200, 200], "penalty": "data"}
    threat = bytearray(random.Random(1).randbytes(200 * 200 - 1)) + b"\5"
    since = edit(client, layer, data=bytes(threat))
    threat[-1] = 4
    edit(client, layer, data=bytes(threat))
    assert diff(client, since) == ([[198, 198, 2, 2]], True)


def test_a_wall_margin_widens_a_wall(client):
    careful = {"do": "profile", "name": "default", "wall_margin": 3}
    since = client.create("w", 70, 70, changes=[careful])["version"]
    edit(client, wall(31, 31, 1, 1))
    rects, cheaper = diff(client, since)
    assert cells_in(rects) == cells_in([[27, 27, 9, 9]]) and not cheaper


def test_the_rects_are_bounded_and_a_lone_change_stays_small(client):
    since = client.create("w", 1500, 1500)["version"]
    generator = random.Random(2)
    cells = [(generator.randrange(700), generator.randrange(700)) for _ in range(20000)]
    edit(client, {"do": "paint", "cells": cells + [(1400, 1400)], "terrain": 2})
    rects, _ = diff(client, since)
    assert len(rects) <= 1024 and [1399, 1399, 3, 3] in rects
    assert set(cells) <= cells_in(rects)
    since = edit(client)
    edit(client, wall(100, 800, 1300, 500))
    assert diff(client, since) == ([[99, 799, 1302, 502]], False)


def test_a_world_that_is_new_or_has_another_grid_differs_everywhere(client):
    before = client.create("other")["version"]
    since = client.create("w")["version"]
    assert diff(client, before) == ([[0, 0, 5, 3]], True)
    client.create("w", grid="odd-r", replace=True)
    rects, cheaper = diff(client, since)
    assert cells_in([[0, 0, 5, 3]]) <= cells_in(rects) and cheaper


def test_a_version_that_cannot_be_compared_is_refused_with_advice(client):
    client.ok({"op": "partition.configure", "history_ms": 0})
    since = client.create("w")["version"]
    latest = client.ok(paint_edit("w", [0, 0, 1, 1], 2))["version"]
    job = {"op": "diff", "world": "w", "since": since}
    error = wait_until(lambda: client.ask(job).get("error"), "version_gone")
    assert error["code"] == "version_gone" and error["message"].startswith("since: ")
    assert diff(client, error["message"].split()[-1]) == diff(client, latest) == ([], False)
    assert client.error({**job, "since": "99999999999999-0"})["code"] == "version_lost"
    assert client.error({"op": "diff", "world": "w"})["message"] == "since: missing"


def test_it_waits_for_a_slow_edit_that_it_names(client):
    client.create("w", 2048, 2048)
    slow = client.send({"op": "world.edit", "world": "w", "changes": [wall(0, 0, 2048, 999)] * 40})
    client.send(paint_edit("w", [5, 2000, 1, 1], 0))
    assert diff(client, client.versions[slow]) == ([[4, 1999, 3, 3]], False)
