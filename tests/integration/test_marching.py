"""Simulated groups that follow the manual's code: steered past new buildings, and up a stair."""

import itertools
import math
import pathlib
import re

import pytest
from harness import wall
from test_heights import CELL, STOREY, House

import marching
from marching import level, march, position, track

DIVIDE = [(40, 8, 2, 8), (40, 26, 2, 14)]  # with a gate in the middle, and one at the top
BUILDINGS = {
    "none": [],
    "on the route": [(26, 18, 5, 5), (50, 17, 4, 4)],
    "in the gate": [(40, 16, 2, 10)],
    "on the slots": [(68, 16, 4, 4)],
    "on the goal": [(64, 19, 5, 5)],
}


def test_the_manual_has_this_code():
    manual = (pathlib.Path(__file__).parents[2] / "docs/formations.md").read_text()
    functions = pathlib.Path(marching.__file__).read_text().strip().split("\n\n\n")[1:]
    blocks = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.S))
    assert blocks.strip().split("\n\n") == functions


def clearance(point, rect):
    x, y, width, height = rect
    return math.dist(point, (min(max(point[0], x), x + width), min(max(point[1], y), y + height)))


@pytest.mark.parametrize("name", BUILDINGS)
def test_all_arrive_though_a_building_goes_up(client, name):
    walls, goal = list(DIVIDE), [66.5, 21.5]
    client.create("w", 84, 40, changes=[wall(*rect) for rect in walls])
    units = [
        {"at": [4 + i % 4 * 3.2, 16 + i // 4 * 3.2], "radius": radius, "max_speed": 3 + i % 2}
        for i, radius in enumerate([0.4, 0.9, 0.4, 1.4, 0.4, 0.4, 0.9] * 2)
    ]

    def job(op, **fields):
        return client.ok({"op": op, "world": "w", **fields})

    for step, _ in enumerate(march(job, units, goal, step=0.2)):
        assert step < 600
        if step == 10 and BUILDINGS[name]:
            walls += BUILDINGS[name]
            job("world.edit", changes=[wall(*rect) for rect in BUILDINGS[name]])
        for unit, rect in itertools.product(units, walls):
            assert clearance(unit["at"], rect) > unit["radius"] - 1e-3
    assert len({tuple(unit["to"]) for unit in units}) == len(units)
    for unit in units:
        assert math.dist(unit["at"], unit["to"]) <= unit["radius"] + 1e-3
        assert math.dist(unit["at"], goal) < 12


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_group_climbs_a_stair_and_forms_up_over_other_ground(client, up):
    house = House(client, up)
    units = [
        {"at": house.at(44 + i % 3 * 3, 6 + i // 3 * 3, 0), "size": 1 + i % 2, "speed": 1}
        for i in range(9)
    ]
    reply = client.ok(house.job("formation", units=units, to=house.at(48.5, 9.5, STOREY)))
    end = reply["timetable"][-1][0]
    for orders in reply["results"]:
        assert house.split(orders["slot"])[2] == STOREY and "floors" not in orders
        marks, last = track(reply, orders), 0
        for seconds in (end * step / 300 for step in range(301)):
            x, y, _ = house.split(position(reply, marks, seconds))
            height = level(reply, orders, seconds)
            grounds = [House.ground(int(x), int(y), floor)[1] for floor in range(2)]
            assert any(abs(height - ground) < CELL for ground in grounds), (x, y, height)
            assert abs(height - last) < STOREY / 4
            last = height
        assert last == pytest.approx(STOREY) and len(orders["heights"]) < 20


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_group_is_steered_up_a_stair(client, up):
    house = House(client, up)
    units = [
        {"at": house.at(44 + i % 3 * 3, 6 + i // 3 * 3, 0), "radius": radius * CELL}
        for i, radius in enumerate([0.4, 0.9, 0.4] * 3)
    ]
    for unit in units:
        unit["max_speed"] = 3 * CELL

    def job(op, **fields):
        return client.ok(house.job(op, **fields))

    for step, _ in enumerate(march(job, units, house.at(48.5, 9.5, STOREY), 0.2, CELL)):
        assert step < 600
    for unit in units:
        x, y, height = house.split(unit["at"])
        assert math.dist((x, y), (48.5, 9.5)) < 8 and height == pytest.approx(STOREY)


def test_a_group_is_steered_over_a_ramp_to_the_floor_above_it(client):
    changes = [
        {"do": "paint", "rect": [0, 0, 24, 10], "terrain": 1},
        {"do": "paint", "rect": [0, 0, 18, 10], "terrain": 1, "floor": 1},
        {"do": "ramp", "name": "stair", "edges": [[[17, y, 1], [18, y, 0]] for y in range(4)]},
    ]
    size = {"width": 24, "height": 10, "floors": 2}
    client.ok({"op": "world.create", "world": "w", **size, "fill": 0, "changes": changes})
    units = [
        {"at": [2 + i % 3 * 2.5, 4 + i // 3 * 2.5, 0], "radius": radius, "max_speed": 3}
        for i, radius in enumerate([0.4, 0.9, 0.4] * 2)
    ]

    def job(op, **fields):
        return client.ok({"op": op, "world": "w", **fields})

    for step, _ in enumerate(march(job, units, [5.5, 5.5, 1], step=0.2)):
        assert step < 600
    assert all(unit["at"][2] == 1 and math.dist(unit["at"], [5.5, 5.5, 1]) < 7 for unit in units)


def test_slots_spill_over_a_ramp_and_may_lie_over_each_other(client):
    changes = [
        {"do": "paint", "rect": [0, 0, 5, 2], "terrain": 1},
        {"do": "paint", "rect": [0, 0, 4, 2], "terrain": 1, "floor": 1},
        {"do": "ramp", "name": "stair", "edges": [[[3, 0, 1], [4, 0, 0]]]},
    ]
    size = {"width": 5, "height": 2, "floors": 2}
    client.ok({"op": "world.create", "world": "w", **size, "fill": 0, "changes": changes})
    job = {"op": "formation", "world": "w", "units": [{"at": [0, 0]}] * 19, "to": [1, 1, 1]}
    results = client.ok(job)["results"]
    assert len({tuple(result["slot"]) for result in results if "slot" in result}) == 18
    assert [result["status"] for result in results].count("no_room") == 1
    for result in results:
        assert "slot" not in result or result["floors"][-1][1] == result["slot"][2]
