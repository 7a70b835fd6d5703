"""The model of floors itself: on small worlds with known answers, and against that of one floor."""

import math

import pytest
from disc_model import Disc
from floor_model import FloorUnit, FloorWorld
from floor_plane_model import FloorPlane
from model import Unit, World
from simulated_floors import FloorSimulation


def stairs(*changes):
    """Two open floors, with a ramp that leads east from floor 0 to floor 1, between x 3 and 4."""
    ramp = {"do": "ramp", "name": "r", "edges": [[[3, y, 0], [4, y, 1]] for y in (2, 3, 4)]}
    world = {"width": 8, "height": 7, "floors": 2, "fill": 1, "changes": [ramp, *changes]}
    return FloorUnit(FloorWorld(world))


def test_a_ramp_takes_the_place_of_level_steps():
    steps = stairs().steps
    assert {c for c in steps[3, 3, 0] if c[0] == 4} == {(4, 2, 1), (4, 3, 1), (4, 4, 1)}
    assert {c for c in steps[3, 2, 0] if c[0] == 4} == {(4, 2, 1), (4, 3, 1)}
    assert {c for c in steps[3, 1, 0] if c[0] == 4} == {(4, 1, 0), (4, 0, 0)}
    assert all(c[0] >= 4 for c in steps[4, 3, 0]) and all(c[0] <= 3 for c in steps[3, 3, 1])
    assert (4, 3, 0) in stairs({"do": "switch", "name": "r", "active": False}).steps[3, 3, 0]


@pytest.mark.parametrize("floor", [0, 1])
def test_a_fence_shuts_a_ramp_at_either_end(floor):
    fence = {"do": "fence", "name": "f", "floor": floor, "edges": [[[3, 3], [4, 3]]]}
    unit = stairs({**fence, "opaque": True})
    assert all(c[0] <= 3 for c in unit.steps[3, 3, 0]) and (4, 2, 1) in unit.steps[3, 2, 0]
    assert not unit.sees((1, 3, 0), (6, 3, 1)) and unit.sees((1, 2, 0), (6, 2, 1))


@pytest.mark.parametrize("body, floor", [({"size": 3}, 0), ({"radius": 1.5}, 1)])
def test_a_large_unit_stands_across_a_ramp_on_its_anchors_floor(body, floor):
    unit = stairs({"do": "profile", "name": "default", **body})
    assert [place for place in unit.cost if place[0] == 3] == [(3, 2, floor)]
    assert unit.costs([(0, 2, 0)])[5, 2, 1] == 5


def test_distance_and_sight_pass_between_floors_only_over_a_ramp():
    unit = stairs()
    assert (
        unit.sides.distance((1, 3, 0), (6, 3, 1)) == unit.sides.distance((1, 3, 0), (6, 3, 0)) == 5
    )
    assert unit.sides.distance((1, 0, 0), (6, 0, 1)) == math.inf
    assert unit.sees((1, 3, 0), (6, 3, 1)) and not unit.sees((1, 3, 0), (6, 3, 0))
    assert unit.sees((3, 1, 0), (4, 2, 1)) and not unit.sees((3, 1, 0), (4, 2, 1), strict=True)


def test_paths_in_the_plane_must_clear_a_ramps_ends_and_name_their_floors():
    plane = FloorPlane(stairs())
    good = [(1.5, 2.5, 0), (4, 3.5, 1), (6.5, 4.5, 1)]
    plane.check_disc(good)
    assert plane.follow_point(good) == pytest.approx(math.hypot(5, 2))
    no_change, early = good[::2], [good[0], (3, 3.1, 1), good[2]]
    for points in (no_change, early, [(1.5, 3.5, 0), (6.5, 3.5, 0)]):
        for check in (plane.check_disc, plane.follow_point):
            with pytest.raises(AssertionError):
                check(points)
    grazing = [(1.5, 0.5, 0), (4, 2.1, 1), (6.5, 3.5, 1)]
    assert plane.follow_point(grazing) > 0
    with pytest.raises(AssertionError):
        plane.check_disc(grazing)


@pytest.mark.parametrize("seed", range(16))
def test_ground_that_is_dealt_out_to_floors_and_joined_by_ramps_is_the_same_ground(seed):
    simulation = FloorSimulation(seed, floors=1, size=(16, 14))
    body, data = simulation.create()
    world = World(body, data)
    flat = (Disc if "radius" in world.profiles["unit"] else Unit)(world, "unit")
    floor_of = {at: simulation.random.randrange(3) for at in world.cells}
    pairs = ((a, b) for a in world.cells for b in world.grid.around(a) if b in floor_of)
    edges = [((*a, floor_of[a]), (*b, floor_of[b])) for a, b in pairs if floor_of[a] < floor_of[b]]
    terrain = [
        flat_cost * (floor_of[at] == floor)
        for floor in range(3)
        for at, flat_cost in flat._lay_areas(False)[0].items()
    ]
    changes = [{**flat.rules, "costs": {}}, {"do": "ramp", "name": "r", "edges": edges}]
    fence = {"do": "fence", "edges": list(flat.fenced)}
    changes += [{**fence, "name": f"f{floor}", "floor": floor} for floor in range(3)]
    unit = FloorUnit(FloorWorld({**body, "floors": 3, "changes": changes}, terrain), "unit")
    steps = {a[:2]: {b[:2]: cost for b, cost in ways.items()} for a, ways in unit.steps.items()}
    assert steps == flat.steps and len(steps) == len(unit.steps)


def test_a_step_between_walls_that_touch_may_cross_a_ramp():
    walls = [{"do": "paint", "cells": [(3 + f, 4 - f)], "floor": f, "terrain": 0} for f in (0, 1)]
    points = [(3.5, 3.5, 0), (4, 4, 1), (4.5, 4.5, 1)]
    rule = {"do": "profile", "name": "default", "diagonal": "always"}
    FloorPlane(stairs(*walls, rule)).check_disc(points)
    with pytest.raises(AssertionError):
        FloorPlane(stairs(*walls)).check_disc(points)
