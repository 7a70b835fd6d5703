"""Simulated ground that is dealt out to floors and joined by ramps answers as it does on one floor.

So every option of a job can be compared with no model. PATHYARD_SEEDS sets the number of worlds."""

import itertools
import math
import os
import random

import pytest
from floor_model import Body
from marching import level, position, track
from model import World, plus
from plane_model import Plane
from simulated import GRIDS, Simulation
from simulated_floors import BODIES

# Squares of size 1 and 2, a disc on hexes, and a disc whose anchor is not its place.
SEEDS = range(int(os.environ.get("PATHYARD_SEEDS", 0))) or [0, 2, 3, 4]
FLOORS = 3

pytestmark = pytest.mark.parametrize("seed", SEEDS)


class Twins:
    """The worlds `flat` and `terraced`. Queries are written for the second."""

    def __init__(self, client, seed, grid=None, body=None, is_plain=False, **rules):
        self.client, self.random = client, random.Random(seed)
        grid = grid or GRIDS[seed % len(GRIDS)]
        self.simulation = simulation = Simulation(self.random, grid)
        size = self.random.choice([(40, 32), (66, 20), (20, 64), (35, 35)])
        simulation.width, simulation.height = size
        simulation.is_even |= is_plain
        self.grid, self.plane = simulation.grid, Plane(simulation.grid, ())
        unit = body or BODIES[seed % len(BODIES)]
        body, data = simulation.create()
        self.cells = list(World.rect(*simulation.origin, *size))
        patches = [(simulation.cell(), index % FLOORS) for index in range(14)]
        self.floor = {c: min(patches, key=lambda p: math.dist(p[0], c))[1] for c in self.cells}
        profile = body["changes"][0]
        del profile["size"]
        profile.update([unit], **rules)
        self.profile = profile
        self.anchor = Body(self.grid, profile).anchor
        walls = self.random.choice([0, 0.01, 0.03])
        data = bytes((byte or 1) * (self.random.random() >= walls) for byte in data)
        self.outline = World({**body, "changes": []}, data).outline
        drawn = [c for c in body["changes"][1:12] if c["do"] in ("area", "fence", "link")]
        drawn = [c for c in drawn if not is_plain or c["do"] != "fence" or seed % 2]
        changes = [profile, *filter(None, map(self.on_one_floor, drawn))]
        client.ok({**body, "world": "flat", "changes": list(map(flatten, changes))}, data)
        sides = ((a, b) for a in self.cells for b in self.grid.around(a) if b in self.floor)
        edges = [(self.lift(a), self.lift(b)) for a, b in sides if self.floor[a] < self.floor[b]]
        self.at_ramps = [end[:2] for edge in edges for end in edge]
        changes.append({"do": "ramp", "name": "ramps", "edges": edges})
        floors = [[self.floor[c] == floor for c in self.cells] for floor in range(FLOORS)]
        data = bytes(byte * is_on for floor in floors for byte, is_on in zip(data, floor))
        client.ok({**body, "world": "terraced", "floors": FLOORS, "changes": changes}, data)

    def lift(self, cell):
        return (*cell, self.floor[tuple(cell)])

    def on_one_floor(self, change):
        """The part of a change that is on the floor of its first cell, if any is."""
        if change["do"] == "link":
            return {**change, **{end: self.lift(change[end]) for end in ("from", "to")}}
        if change["do"] == "fence":
            edges = [e for e in change["edges"] if all(end in self.floor for end in e)]
            floor = edges and self.floor[edges[0][0]]
            edges = [edge for edge in edges if floor in map(self.floor.get, edge)]
            opaque = self.random.random() < 0.5
            return edges and {**change, "edges": edges, "floor": floor, "opaque": opaque}
        cells = sorted(cell for cell in self.outline(change) if cell in self.floor)
        floor = cells and self.floor[cells[0]]
        rest = {key: value for key, value in change.items() if key not in ("rect", "circle")}
        cells = [cell for cell in cells if self.floor[cell] == floor]
        return cells and {**rest, "cells": cells, "floor": floor}

    def add_areas(self, count, **effect):
        circles = ([*self.cell(), self.random.choice([0, 1, 2.5])] for _ in range(count))
        areas = [{"do": "area", "name": f"a{i}", "circle": c} for i, c in enumerate(circles)]
        areas = [self.on_one_floor({**area, **effect}) for area in areas]
        self.client.ok({"op": "world.edit", "world": "flat", "changes": list(map(flatten, areas))})
        self.client.ok({"op": "world.edit", "world": "terraced", "changes": areas})

    def cell(self, near=None):
        near = near or self.random.choice(self.at_ramps + self.cells[:: len(self.cells) // 40])
        return self.random.choice([c for c in self.grid.around(near, 3) if c in self.floor])

    def spot(self, coordinates, near=None, is_place=True):
        """A cell or a position, with its floor."""
        cell = self.cell(near and self.cell_of(coordinates, near))
        if coordinates == "cells":
            return (*cell, self.floor.get(plus(cell, self.anchor) if is_place else cell, 0))
        x, y = (at + self.random.uniform(-0.35, 0.35) for at in self.plane.centre(cell))
        return round(x, 4), round(y, 4), self.floor[cell]

    def cell_of(self, coordinates, spot):
        return spot[:2] if coordinates == "cells" else self.plane.cell_under(spot[:2])

    def ask(self, world, op, **fields):
        fields = fields if world == "terraced" else flatten(fields)
        return self.client.ok({"op": op, "world": world, "profile": "unit", **fields})

    def both(self, op, **fields):
        return [self.ask(world, op, **fields)["results"] for world in ("flat", "terraced")]

    def compare_paths(self, queries, has_least_cost=True, **fields):
        """Statuses agree, least costs too, and each path can be walked."""
        flat, terraced = self.both("path", queries=queries, **fields)
        is_any_angle = fields["mode"] == "any_angle"
        has_least_cost &= is_any_angle or (fields["mode"], fields["output"]) == ("exact", "cells")
        for query, truth, result in zip(queries, flat, terraced):
            assert truth["status"] == result["status"], (fields, query)
            if has_least_cost and "path" in result:
                # Ties choose a disc's side of a wall, and the cell by which a path meets a range.
                slack = {"rel": 0.1, "abs": 2} if is_any_angle else {"rel": 1e-4, "abs": 1e-4}
                assert result["cost"] == pytest.approx(truth["cost"], **slack), (fields, query)
        kept = {key: fields[key] for key in ("coordinates", "one_turn", "mode") if key in fields}
        paths = [{"path": result["path"]} for result in terraced if "path" in result]
        verdicts = self.ask("terraced", "check", queries=paths, **kept)["results"] if paths else []
        assert [path for path, verdict in zip(paths, verdicts) if not verdict.get("valid")] == []


def flatten(value):
    """A request's fields without their floors."""
    if isinstance(value, dict):
        return {key: flatten(item) for key, item in value.items() if key != "floor"}
    if isinstance(value, list):
        return list(map(flatten, value))
    return value[:2] if isinstance(value, tuple) and len(value) == 3 else value


def styles(modes=("exact", "fast")):
    for coordinates in ("cells", "world"):
        for mode in modes:
            for output in ("cells", "smooth") if mode != "any_angle" else ("smooth",):
                yield coordinates, {"coordinates": coordinates, "mode": mode, "output": output}


def trips(twins, coordinates, count=20):
    return [{"from": twins.spot(coordinates), "to": twins.spot(coordinates)} for _ in range(count)]


def flights(twins, coordinates):
    # A line along the edge of a world of hexes may leave it, and there are no ramps outside.
    distances = [2, 6, 15] if twins.grid.is_hex else [2, 6, 15, 99, 99]
    for _ in range(20):
        start = twins.spot(coordinates)
        threats = [
            twins.spot(coordinates, start, False) for _ in range(twins.random.choice([1, 5]))
        ]
        yield {"from": start, "away_from": threats, "distance": twins.random.choice(distances)}


def ranges(twins, coordinates):
    for query in trips(twins, coordinates):
        goals = [twins.spot(coordinates, is_place=False) for _ in range(3)]
        goal = twins.random.choice([{"to": goals[0]}, {"to_any": goals}, {"to_area": "a0"}])
        within, sight = twins.random.choice([1, 2.5, 7]), twins.random.random() < 0.5
        yield {"from": query["from"], **goal, "within": within, "sight": sight}


def test_fleeing(client, seed):
    twins = Twins(client, seed)
    for coordinates, style in styles():
        twins.compare_paths(list(flights(twins, coordinates)), partial=seed % 3 > 0, **style)


def test_ranges(client, seed):
    twins = Twins(client, seed)
    twins.add_areas(1, **({"penalty": 0} if seed % 2 else {"block": True}))
    for coordinates, style in styles():
        twins.compare_paths(list(ranges(twins, coordinates)), partial=seed % 3 == 0, **style)


def test_a_wide_disc_gets_as_near_to_a_goal_that_is_cut_off(client, seed):
    twins = Twins(client, seed, grid="square", body=("radius", 2 + seed % 2 * 0.6), is_plain=True)
    twins.add_areas(16, block=True)
    for coordinates in ("cells", "world"):
        queries = [query for _ in range(3) for query in ranges(twins, coordinates)]
        queries += trips(twins, "world", 60) if coordinates == "world" else []
        style = {"coordinates": coordinates, "mode": "exact", "output": "cells"}
        twins.compare_paths(queries, partial=True, **style)


def test_zones(client, seed):
    twins = Twins(client, seed)
    twins.add_areas(25, stop=True)
    for coordinates, style in styles():
        twins.compare_paths(
            trips(twins, coordinates), one_turn=True, partial=seed % 3 == 0, **style
        )


def test_breaching(client, seed):
    twins = Twins(client, seed, breach=True)
    twins.add_areas(50, block=True, breach_cost=seed % 3)
    for coordinates, style in styles():
        twins.compare_paths(trips(twins, coordinates), **style)


def test_wall_margins(client, seed):
    twins = Twins(client, seed, wall_margin=1 + seed % 3)
    for coordinates, style in styles():
        twins.compare_paths(trips(twins, coordinates), has_least_cost=False, **style)


def test_any_angle(client, seed):
    twins = Twins(client, seed, grid="square", is_plain=True)
    twins.add_areas(1, penalty=0)
    for coordinates, style in styles(["any_angle"]):
        for queries in (trips, flights, ranges):
            twins.compare_paths(list(queries(twins, coordinates)), **style)
        twins.compare_paths(trips(twins, coordinates), max_cost=20, **style)


def test_fields(client, seed):
    twins = Twins(client, seed, wall_margin=seed % 3)
    twins.add_areas(1, penalty=0)
    for coordinates in ("cells", "world"):
        queries = [*list(flights(twins, coordinates))[:3], *list(ranges(twins, coordinates))[:6]]
        queries = [{k: v for k, v in query.items() if k != "from"} for query in queries]
        at = [twins.spot(coordinates) for _ in range(200)]
        fields = {
            "coordinates": coordinates,
            "mode": "exact",
            "format": "cost",
            "partial": seed % 2 == 0,
        }
        flat, terraced = twins.both("field", queries=queries, at=at, **fields)
        for query, truth, result in zip(queries, flat, terraced):
            assert truth["status"] == result["status"], query
            values = pytest.approx(truth.get("values", []), rel=1e-4, abs=1e-3)
            assert result.get("values", []) == values, query


def test_steering(client, seed):
    twins = Twins(client, seed, body=("radius", [0.25, 0.45, 1, 1.3][seed % 4]))
    for _ in range(4):
        starts = [twins.spot("world") for _ in range(40)]
        agents = [{"at": start, "to": twins.spot("world", start)} for start in starts]
        flat, terraced = twins.both("steer", agents=agents, coordinates="world")
        for agent, truth, result in zip(agents, flat, terraced):
            assert truth["status"] == result["status"], agent
            assert result["velocity"] == pytest.approx(truth["velocity"], abs=0.01), agent
            cell = twins.cell_of("world", result["next"])
            assert result["next"][2] == twins.floor[cell], agent


def check_march(twins, reply, units, coordinates):
    """Each track can be walked on the flat ground, and has the floors of the terraces under it."""
    end = reply["timetable"][-1][0]
    for unit, orders in zip(units, reply["results"]):
        if orders["status"] != "ok":
            continue
        marks = track(reply, orders)
        for seconds in (end * step / 40 for step in range(41)):
            x, y, _ = position(reply, marks, seconds)
            around = itertools.product((x - 1e-3, x + 1e-3), (y - 1e-3, y + 1e-3))
            floors = {twins.floor.get(twins.plane.cell_under(point)) for point in around}
            assert level(reply, orders, seconds) in floors, (unit, seconds)
        path = [mark[1:3] for mark in marks]
        size = [{**twins.profile, "size": unit["size"]}] if "size" in unit else []
        fields = {"queries": [{"path": path}], "coordinates": "world", "changes": size}
        assert twins.ask("flat", "check", **fields)["results"][0]["valid"], (coordinates, unit)


def test_formations(client, seed):
    body = [("size", 1), ("size", 2), ("radius", 1.3), ("size", 1), ("radius", 0.9)][seed % 5]
    twins = Twins(client, seed, grid="square", body=body, diagonal="clear", charge="mean")
    twins.add_areas(1, penalty=0)
    for coordinates in ("cells", "world") * 3:
        camp = twins.spot(coordinates)
        units = [{"at": twins.spot(coordinates, camp), "speed": 2} for _ in range(12)]
        for unit in units[: 4 if body == ("size", 1) else 0]:
            unit["size"] = twins.random.choice([2, 3])
        to = twins.spot(coordinates, is_place=False)
        goal = twins.random.choice([{"to": to}, {"to": to}, {"to_area": "a0"}])
        fields = {"units": units, **goal, "facing": [1, 2], "coordinates": coordinates}
        flat, terraced = (twins.ask(world, "formation", **fields) for world in ("flat", "terraced"))
        statuses = [[orders["status"] for orders in reply["results"]] for reply in (flat, terraced)]
        assert statuses[0] == statuses[1], fields
        check_march(twins, terraced, units, coordinates)
        slots = [[r["slot"] for r in reply["results"] if "slot" in r] for reply in (flat, terraced)]
        if coordinates == "cells":
            assert all(f == twins.floor[plus((x, y), twins.anchor)] for x, y, f in slots[1])
        # The two routes may differ, and with them the ground that counts as usual for slots.
        if twins.simulation.is_even:
            assert sorted(slots[0]) == sorted(slot[:2] for slot in slots[1]), fields
