"""`diff` on several floors: it covers all that differs, on the right floor, and little more."""

import copy

import pytest
from floor_model import FloorUnit, FloorWorld
from model import World, plus
from simulated_floors import FloorSimulation
from test_diff import SEEDS, compare, diff, edit

seeded = pytest.mark.parametrize("seed", range(SEEDS))


def cells_in(rects):
    return {(*at, rect[4]) for rect in rects for at in World.rect(*rect[:4])}


def assert_covers(answer, before, after):
    rects, cheaper = answer
    differing, link_ends, is_cheaper = compare(before, after)
    assert not differing - cells_in(rects)
    is_in_doubt = link_ends or before.rules.get("charge") != after.rules.get("charge")
    assert cheaper == is_cheaper or (cheaper and (is_in_doubt or after.body.disc))


@seeded
def test_it_agrees_with_the_model(client, seed):
    made = FloorSimulation(seed, size=(40, 35))
    body, data = made.create()
    world = FloorWorld(copy.deepcopy(body), data)
    since, before = client.ok(body, data)["version"], FloorUnit(world, "unit")
    for step in range(4):
        name = made.random.choice(sorted(made.ramps))
        *at, floor = made.random.choice(made.random.choice(made.ramps[name]))
        changes = [
            [{"do": "paint", "cells": [at], "floor": floor, "terrain": 0}],
            [{"do": "switch", "name": name, "active": False}],
            [made.ramp("new") or made.profile("unit")] if step == 2 else [],
            [made.change() for _ in range(3 * (step == 3))],
        ][step]
        version = edit(client, *changes)
        world.apply(copy.deepcopy(changes))
        after = FloorUnit(world, "unit")
        assert_covers(diff(client, since, profile="unit"), before, after)
        assert_covers(diff(client, version, profile="unit", version=since), after, before)
        since, before = version, after


@seeded
def test_a_world_that_is_created_again_with_other_floors(client, seed):
    made = FloorSimulation(seed, size=(40, 20))
    body, data = made.create()
    body["changes"] = [c for c in body["changes"] if c["do"] in ("profile", "ramp")]
    first = FloorWorld(copy.deepcopy(body), data)
    since = client.ok(body, data)["version"]
    shift = [made.random.choice([0, 0, 32, -3, 5]) for _ in "xy"]
    body.update(origin=plus(made.origin, shift), floors=made.floors + seed % 2)
    body["changes"].pop()
    positions = World.rect(*body["origin"], body["width"], body["height"])
    data = bytes(first.terrain.get((*at, f), 1) for f in range(body["floors"]) for at in positions)
    version = client.ok(body, data)["version"]
    units = FloorUnit(first, "unit"), FloorUnit(FloorWorld(body, data), "unit")
    assert_covers(diff(client, since, profile="unit"), *units)
    assert_covers(diff(client, version, profile="unit", version=since), *units[::-1])


def test_a_change_stays_on_its_floor_unless_a_ramp_is_beside_it(client):
    stairs = {"do": "ramp", "name": "stairs", "edges": [[[31, 9, 0], [32, 9, 2]]]}
    since = client.create("w", 70, 70, floors=3, changes=[stairs])["version"]

    def after(change):
        return diff(client, since, changes=[change])

    wall = {"do": "paint", "terrain": 0, "floor": 2}
    assert after({**wall, "cells": [[50, 50]]}) == ([[49, 49, 3, 3, 2]], False)
    for change, cheaper in [
        ({**wall, "cells": [[32, 9]]}, False),
        ({"do": "remove", "name": "stairs"}, True),
    ]:
        rects, is_cheaper = after(change)
        assert {rect[4] for rect in rects} == {0, 2} and is_cheaper == cheaper
        assert all(abs(x - 32) <= 3 and abs(y - 9) <= 3 for x, y, _ in cells_in(rects))
    client.create("w", 70, 70, replace=True)
    assert {(0, 0, 1), (69, 69, 2), (31, 9, 0)} <= cells_in(diff(client, since)[0])


def test_the_rects_of_all_floors_are_bounded(client):
    since = client.create("w", 200, 200, floors=8)["version"]
    cells = [(x, y) for x in range(1, 200, 8) for y in range(1, 200, 8)]
    edit(client, *({"do": "paint", "cells": cells, "terrain": 2, "floor": f} for f in range(8)))
    rects, _ = diff(client, since)
    assert len(rects) <= 1024
    assert {(*at, floor) for at in cells for floor in range(8)} <= cells_in(rects)
