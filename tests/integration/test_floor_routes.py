"""The options of paths and of `check` on worlds of several floors, against plain models."""

import math

import pytest
from floor_model import FloorUnit, FloorWorld, as_cell
from floor_tactics_model import FloorTactician
from simulated_floors import FloorSimulation
from test_floors import SEEDS, Trial, close

EACH_SEED = pytest.mark.parametrize("seed", range(SEEDS))
MODES = ["exact", "fast"]


class Tour(Trial):
    def rule(self, *changes, **rules):
        """Goes on with a square or hexagonal unit that has these rules too."""
        name = self.fields["profile"]
        profile = {**self.world.profiles[name], "do": "profile", "name": name, **rules}
        if "radius" in profile:
            profile["size"] = math.ceil(profile.pop("radius"))
        self.change(profile, *changes)
        self.unit = FloorTactician(self.world, name)
        self.free = list(self.unit.cost)
        if not self.free:
            pytest.skip("no cell is free")
        self.move_to(self.start if self.start in self.unit.cost else self.places(1)[0])

    def change(self, *changes):
        self.world.apply(changes)
        self.fields["changes"] = [*self.fields.get("changes", []), *changes]

    def move_to(self, start):
        self.start, self.costs = start, self.unit.costs([start])

    def areas(self, count, **effect):
        """Small ones, many of them at ramps."""
        spots = [self.simulation.spot() for _ in range(count)]
        return [
            {"do": "area", "name": f"a{i}", "circle": [x, y, 1 + i % 2], **effect}
            | self.simulation.on_floor(floor)
            for i, (x, y, floor) in enumerate(spots)
        ]

    def turns_of(self, result):
        """Of a list of cells. None is counted at a link."""
        cells, hops = list(map(as_cell, result["path"])), {k["at"] for k in result.get("links", [])}
        bends = enumerate(zip(cells, cells[1:], cells[2:]))
        return sum(self.unit.turns(*bend) for i, bend in bends if not hops & {i, i + 1})


@pytest.fixture
def tour(client, seed):
    return Tour(client, seed)


@EACH_SEED
def test_turn_costs(tour):
    tour.rule()
    turn_cost = tour.random.choice([0.2, 1, 6])
    tour.walked(15, turn_cost=turn_cost)
    found = tour.walked(15, mode="exact", output="cells", turn_cost=turn_cost)
    for goal, result in found[:4]:
        least = tour.unit.cost_with_turns(tour.start, goal, turn_cost)
        assert result["cost"] + turn_cost * tour.turns_of(result) == close(least), result


@EACH_SEED
def test_variations_cost_no_more(tour):
    for variation in range(3):
        for goal, result in tour.walked(10, mode="exact", variation=variation):
            assert result["cost"] == close(tour.costs[goal]), result
        tour.walked(10, variation=variation)


@EACH_SEED
def test_budgets(tour):
    for goal in tour.random.choices(sorted(tour.costs), k=6):
        queries, cost = [tour.pair(tour.start, goal)], tour.costs[goal]
        for mode in MODES:
            result = tour.ask("path", queries, mode=mode, max_cost=cost * (1 + 1e-6) + 1e-4)[0]
            assert result["cost"] == close(cost) == tour.unit.walk(result)
            if cost > 0.1:
                result = tour.ask("path", queries, mode=mode, max_cost=cost * (1 - 1e-5) - 0.01)[0]
                assert result == {"status": "over_budget"}


@EACH_SEED
def test_wall_margins(tour):
    margin = tour.random.choice([1, 2, 4])
    tour.rule(wall_margin=margin)
    wary = tour.unit.with_margin(margin)
    least = wary.costs([tour.start])
    tour.walked(10)
    for goal, result in tour.walked(60, mode="exact"):
        assert wary.walk(result) == close(least[goal]), result


@EACH_SEED
def test_breaching(tour):
    cost = 0 if tour.simulation.is_even else 2
    tour.rule(*tour.areas(40, block=True, breach_cost=cost), breach=True)
    for mode in MODES:
        for goal, result in tour.walked(30, mode=mode, output="cells"):
            assert mode == "fast" or result["cost"] == close(tour.costs[goal]), result
            found = [(b["name"], as_cell(b["at"])) for b in result.get("breaches", [])]
            truth = tour.unit.breaches(map(as_cell, result["path"]))
            assert found == [(b["name"], tuple(b["at"])) for b in truth], result


@EACH_SEED
def test_moves_of_one_turn(tour):
    tour.change(*tour.areas(25, stop=True))
    unit = tour.unit = FloorUnit(tour.world, tour.fields["profile"])
    zone = sorted(unit.zone)
    for start in [tour.start, *tour.random.choices(zone or tour.free)]:
        least = unit.costs([start], stops=unit.zone)
        goals = tour.places(20) + tour.random.choices(zone or tour.free, k=10)
        queries = [tour.pair(start, goal) for goal in goals]
        for style in [{"mode": "exact"}, {}, {"output": "smooth"}]:
            results = tour.ask("path", queries, one_turn=True, **{"output": "cells", **style})
            found = [(goal, result) for goal, result in zip(goals, results) if "path" in result]
            assert [goal for goal, _ in found] == [goal for goal in goals if goal in least]
            tour.check_agrees(found, one_turn=True)
            for goal, result in [] if "output" in style else found:
                cells = list(map(as_cell, result["path"]))
                assert (cells[0], cells[-1]) == (start, goal) and unit.zone.isdisjoint(cells[1:-1])
                assert result["cost"] == close(unit.walk(result))
                assert not style or result["cost"] == close(least[goal]), result


@EACH_SEED
@pytest.mark.parametrize("one_turn", [False, True])
def test_check_takes_straight_legs_that_end_on_their_floor(tour, one_turn):
    tour.change(*tour.areas(15, stop=True))
    unit, legs = FloorUnit(tour.world, tour.fields["profile"]), []
    for start in tour.places(40):
        near = [at for at in tour.grid.around(start[:2], 8) if at in tour.world.positions]
        straight = [at for at in near if tour.grid.along(start[:2], at)]
        for at in [start[:2], tour.random.choice(near), *tour.random.choices(straight, k=6)]:
            legs += [(start, (*at, floor)) for floor in range(tour.world.floors)]
    queries = [{"path": list(map(tour.written, leg))} for leg in legs]
    for (a, b), result in zip(legs, tour.ask("check", queries, one_turn=one_turn)):
        costs = [cost for (_, *ends), cost in unit.links.items() if ends == [a, b]] + [0] * (a == b)
        places = unit.run(a, b)
        if places and not (one_turn and unit.zone.intersection(places[:-1])):
            costs.append(unit.walk({"path": [a, b]}))
        assert result["valid"] == bool(costs), (a, b)
        assert result.get("cost", 0) == close(min(costs, default=0)), (a, b)


def create(client, *changes, **fields):
    body = {"op": "world.create", "world": "w", "fill": 1, "changes": list(changes), **fields}
    client.ok(body)
    return body


def ask(client, op, queries, **fields):
    return client.ok({"op": op, "world": "w", "queries": queries, **fields})["results"]


def stairs(name, x, rows, lower, upper):
    edges = [[[x, y, lower], [x + 1, y, upper]] for y in rows]
    return {"do": "ramp", "name": name, "edges": edges}


@pytest.mark.parametrize("grid", ["square", "odd-r", "even-q"])
@pytest.mark.parametrize("style", [{}, {"turn_cost": 2}, {"mode": "exact"}], ids=str)
def test_steps_in_another_order_end_on_the_same_floor(client, grid, style):
    """Both floors are open, so most orders are allowed, and miss the stairs."""
    ramp = stairs("stairs", 75, [7, 8], 0, 1)
    unit = FloorUnit(FloorWorld(create(client, ramp, width=150, height=16, floors=2, grid=grid)))
    trips = [([0, 0, 0], [149, 15, 1]), ([0, 15, 0], [149, 0, 0]), ([149, 3, 1], [0, 12, 0])]
    queries = [{"from": a, "to": b, "variation": seed} for a, b in trips for seed in range(8)]
    for query, result in zip(queries, ask(client, "path", queries, **style)):
        assert result["path"][-1] == query["to"] and result["cost"] == close(unit.walk(result))


def test_range_is_ordered_by_cost_floor_row_and_column(client):
    create(client, stairs("down", 4, range(9), 2, 0), width=9, height=9, floors=3)
    cells = ask(client, "range", [{"from": [4, 4, 2], "max_cost": 3}])[0]["cells"]
    assert cells[:5] == [[4, 4, 2, 0], [5, 4, 0, 1], [4, 3, 2, 1], [3, 4, 2, 1], [4, 5, 2, 1]]
    assert cells == sorted(cells, key=lambda row: row[::-1])


@pytest.mark.parametrize("has_ramps", [False, True], ids=["links", "ramps"])
@pytest.mark.parametrize("is_even", [False, True], ids=["uneven", "even"])
def test_the_tallest_stack(client, has_ramps, is_even):
    """A corridor along the top floor, and a way up to it at the far end."""
    changes = [{"do": "paint", "rect": [5, 0, 1, 8192], "floor": 63, "terrain": 1}]
    changes += [{"do": "paint", "cells": [[30, 0]], "terrain": 1 if is_even else 2}]
    for floor in range(63):
        changes.append({"do": "paint", "cells": [[5, 8128 + floor]], "floor": floor, "terrain": 1})
        ends = [5, 8128 + floor, floor], [5, 8129 + floor, floor + 1]
        way = {"do": "link", "from": ends[0], "to": ends[1], "cost": 1}
        changes.append(
            {**({"do": "ramp", "edges": [ends]} if has_ramps else way), "name": f"{floor}"}
        )
    # The last ramp closes the corridor's last side, so the way goes round it.
    changes.append({"do": "paint", "rect": [6, 8190, 1, 2], "floor": 63, "terrain": 1})
    changes.append({"do": "profile", "name": "default", "diagonal": "clear"})
    create(client, *changes, width=40, height=8192, floors=64, fill=0)
    trip, cost = {"from": [5, 8128, 0], "to": [5, 0, 63]}, 63 + 8191 + 2 * has_ramps
    for mode in MODES:
        for style in [{}, {"turn_cost": 1}, {"variation": 1}, {"one_turn": True}]:
            result = ask(client, "path", [trip], mode=mode, **style)[0]
            assert (result["cost"], result["path"][-1]) == (cost, trip["to"])
            assert {cell[2] for cell in result["path"]} == set(range(64))
            assert ask(client, "check", [{"path": result["path"]}])[0]["cost"] == cost
    cells = ask(client, "range", [{"from": trip["from"], "max_cost": cost}])[0]["cells"]
    assert cells[-1] == [*trip["to"], cost]


@EACH_SEED
def test_jump_points_agree_with_fields_as_ramps_change(client, seed):
    """Even squares are searched by JPS+, whose table each edit repairs."""
    simulation = FloorSimulation(seed, grid="square")
    simulation.is_even, simulation.has_links = True, seed % 4 == 0
    client.ok(*simulation.create())
    fields = {"profile": "unit", "mode": "exact"}
    for _ in range(6):
        goal, *starts = (simulation.spot() for _ in range(60))
        paths = ask(client, "path", [{"from": start, "to": goal} for start in starts], **fields)
        field = ask(client, "field", [{"to": goal}], at=starts, format="cost", **fields)[0]
        assert [path.get("cost") for path in paths] == close(field.get("values", [None] * 59))
        changes = [simulation.change(), simulation.ramp(f"r{simulation.random.randrange(3)}")]
        client.ok({"op": "world.edit", "world": "w", "changes": list(filter(None, changes))})
