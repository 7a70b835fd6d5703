"""Worlds with heights: which floor a position belongs to, and paths that lie on the ground."""

import math
import random
import struct

import pytest

CELL, STOREY, WIDTH, DEPTH = 0.25, 3, 80, 24
TOLERANCE = CELL / 2


def stair_height(x):
    """Level up to column 10, an even slope to column 34, and level again."""
    return STOREY * min(max((x - 10.5) / 24, 0), 1)


class House:
    """Level ground, a slope along rows 0 to 7, and an upper storey from column 22 to 59 that goes
    on over rows 8 to 15 from column 36. The slope changes floor half-way. Row 16 is its wall."""

    def __init__(self, client, up="y", grid="square", changes=()):
        self.client, self.up, self.grid = client, up, grid
        cells = [(x, y, f) for f in range(2) for y in range(DEPTH) for x in range(WIDTH)]
        terrain, heights = zip(*(self.ground(*cell) for cell in cells))
        edges = [[[21, y, 0], [22, y, 1]] for y in range(8)]
        body = {"op": "world.create", "world": "w", "width": WIDTH, "height": DEPTH, "floors": 2}
        body.update(heights=True, up=up, cell_size=CELL, offset=[100, -50], grid=grid)
        body["changes"] = [{"do": "ramp", "name": "stairs", "edges": edges}, *changes]
        client.ok(body, bytes(terrain) + struct.pack(f"<{len(heights)}f", *heights))

    @staticmethod
    def ground(x, y, floor):
        if floor == 0:
            if y == 8 and 10 < x < 30 or y < 8 and 22 <= x < 30:
                return 0, math.nan
            return 1, stair_height(x + 0.5) if y < 8 and x < 22 else 0
        if 22 <= x < 60 and y < 8 or 36 <= x < 60 and y < 16:
            return 1, stair_height(x + 0.5)
        return 0, STOREY if 36 <= x < 60 and y == 16 else math.nan

    def at(self, x, y, height):
        """The position over a point of the plane."""
        x, y = 100 + x * CELL, -50 + y * CELL
        return [x, height, y] if self.up == "y" else [x, y, height]

    def split(self, position):
        x, y, height = (position[i] for i in ((0, 2, 1) if self.up == "y" else (0, 1, 2)))
        return (x - 100) / CELL, (y + 50) / CELL, height

    def job(self, op, **fields):
        return {"op": op, "world": "w", "coordinates": "world", **fields}

    def ask(self, op, query, **fields):
        return self.client.ok(self.job(op, queries=[query], **fields))["results"][0]

    def edit(self, *changes):
        return self.job("world.edit", changes=changes)

    def nearest(self, *where, **fields):
        return self.split(self.ask("nearest", {"at": self.at(*where)}, **fields)["cell"])

    def path(self, start, goal, **fields):
        """A path that `check` accepts at its cost."""
        found = self.ask("path", {"from": self.at(*start), "to": self.at(*goal)}, **fields)
        assert found["status"] == "found"
        same = {key: fields[key] for key in ("profile", "changes") if key in fields}
        checked = self.ask("check", {"path": found["path"]}, **same)
        assert checked["valid"] and checked["cost"] == pytest.approx(found["cost"], abs=1e-3)
        return found

    def points(self, *ends, **fields):
        return [self.split(point) for point in self.path(*ends, **fields)["path"]]


@pytest.mark.parametrize("up", "yz")
def test_a_position_belongs_to_the_ground_that_it_is_on_or_above(client, up):
    house = House(client, up)
    for why, position, ground in [
        ("downstairs", (45.5, 12.5, 0), (45.5, 12.5, 0)),
        ("upstairs", (45.5, 12.5, 3), (45.5, 12.5, 3)),
        ("sunk into the upper floor", (45.5, 12.5, 2.4), (45.5, 12.5, 3)),
        ("jumping downstairs", (45.5, 12.5, 2.1), (45.5, 12.5, 0)),
        ("high in the air", (45.5, 12.5, 500), (45.5, 12.5, 3)),
        ("deep in the earth", (45.5, 12.5, -500), (45.5, 12.5, 0)),
        ("over the edge", (60.2, 12.5, 3), (59.5, 12.5, 3)),
        ("below the edge", (60.2, 12.5, 1), (60.2, 12.5, 0)),
        ("fallen clear of the edge", (63.5, 12.5, 3), (63.5, 12.5, 0)),
        ("in the upper wall", (45.5, 16.9, 3), (45.5, 15.5, 3)),
        ("under the upper wall", (45.5, 16.9, 0), (45.5, 16.9, 0)),
        ("off the centre of a cell", (15.3, 3.9, 1), (15.3, 3.9, 0.6)),
        ("overlapping the upper wall", (45.3, 15.9, 3), (45.5, 15.5, 3)),
        ("above the slope", (15.5, 3.5, 1.6), (15.5, 3.5, 0.625)),
        ("under the slope", (24.5, 3.5, 1), (24.5, 3.5, 1.75)),
    ]:
        assert house.nearest(*position) == pytest.approx(ground), why


@pytest.mark.parametrize("body", [{"size": 2}, {"size": 3}, {"radius": 2}], ids=str)
def test_nearest_keeps_a_position_where_the_unit_fits(client, body):
    other_ground = {"do": "paint", "rect": [20, 0, 2, 8], "floor": 1, "terrain": 1, "height": 9}
    house = House(client, changes=[other_ground, {"do": "profile", "name": "unit", **body}])
    for x in 19.3, 21.5, 21.9, 22, 22.2, 23:
        found = house.nearest(x, 4, stair_height(x) + 0.3, profile="unit")
        assert found[:2] == pytest.approx((x, 4)) and abs(found[2] - stair_height(x)) < TOLERANCE


@pytest.mark.parametrize("grid", ["square", "odd-r"])
def test_a_position_on_a_steep_deck_low_over_the_ground_stays_on_the_deck(client, grid):
    deck = [
        {"do": "paint", "rect": [70 + n, 0, 1, DEPTH], "floor": 1, "terrain": 1, "height": height}
        for n, height in enumerate([0.1, 0.45, 0.8])
    ]
    house = House(client, grid=grid, changes=deck)
    for x in range(7000, 7200, 7):
        on_deck = house.nearest(x / 100 + 0.5, 6.5, 5)
        assert on_deck[2] > 0.05
        assert house.nearest(*on_deck) == pytest.approx(on_deck, abs=1e-3)


def test_a_position_over_a_cliff_of_its_own_floor_stays_on_top(client):
    cliff = [[[69, y], [70, y]] for y in range(DEPTH)]
    changes = [{"do": "paint", "rect": [70, 0, 10, DEPTH], "height": 2}]
    house = House(client, changes=[*changes, {"do": "fence", "name": "cliff", "edges": cliff}])
    assert [p[2] for p in house.points((69.9, 5.5, 2), (75.5, 5.5, 2))] == [2, 2]
    below = {"from": house.at(69.9, 5.5, 0.4), "to": house.at(75.5, 5.5, 2)}
    assert house.ask("path", below)["status"] == "unreachable"


@pytest.mark.parametrize("up", "yz")
@pytest.mark.parametrize("mode", ["fast", "any_angle"])
def test_a_path_has_points_only_at_the_foot_and_top_of_an_even_slope(client, up, mode):
    house = House(client, up)
    points = house.points((2.5, 3.3, 0.4), (55.5, 4.6, 2.9), mode=mode)
    assert len(points) == 4
    assert points[0] == pytest.approx((2.5, 3.3, 0)) and points[3] == pytest.approx((55.5, 4.6, 3))
    assert [p[0] for p in points[1:3]] == pytest.approx([10.5, 34.5], abs=1)
    assert len(house.points((12.5, 1.5, 0.3), (32.2, 6.1, 2.7), mode=mode)) == 2
    assert [p[2] for p in house.points((2, 20, 0), (70, 12, 0), mode=mode)] == [0, 0]


@pytest.mark.parametrize(
    "body", [{"size": 2}, {"size": 5}, {"radius": 0.3}, {"radius": 2}], ids=str
)
@pytest.mark.parametrize("output", ["smooth", "waypoints", "cells"])
def test_a_large_unit_has_the_ground_under_its_centre(client, body, output):
    house = House(client, changes=[{"do": "profile", "name": "unit", **body}])
    for x in (19.5, 21, 21.6, 22, 22.4, 23, 24.5):
        start = (x, 4, stair_height(x))
        found = house.nearest(*start, profile="unit")
        assert abs(found[0] - x) <= 1 and abs(found[2] - stair_height(found[0])) < TOLERANCE
        for goal in (4, 4, 0), (50, 10, 3):
            for at, _, height in house.points(start, goal, profile="unit", output=output):
                assert abs(height - stair_height(at)) < TOLERANCE


@pytest.mark.parametrize("grid", ["square", "odd-r", "even-q"])
def test_a_path_follows_simulated_hills(client, grid):
    def hills(x, y):
        return 2 * math.sin(x / 5) * math.cos(y / 7) + x / 10

    def centre(x, y):
        if grid == "odd-r":
            return x + y % 2 / 2, y * math.sqrt(0.75)
        return (x + 0.5, y + 0.5) if grid == "square" else (x * math.sqrt(0.75), y - x % 2 / 2)

    dice = random.Random(grid)
    cells = [(x, y) for y in range(-20, 50) for x in range(-9, 61)]
    body = {"op": "world.create", "world": "w", "width": 70, "height": 70, "origin": [-9, -20]}
    heights = struct.pack("<4900f", *(hills(*centre(*cell)) for cell in cells))
    client.ok({**body, "grid": grid, "heights": True, "fill": 1}, heights)
    ends = [[dice.uniform(-5, 50), 0, dice.uniform(-15, 40)] for _ in range(40)]
    queries = [{"from": a, "to": b} for a, b in zip(ends[::2], ends[1::2])]
    job = {"world": "w", "coordinates": "world"}
    results = client.ok({**job, "op": "path", "queries": queries})["results"]
    for query, result in zip(queries, results):
        path = result["path"]
        assert (path[0][::2], path[-1][::2]) == (query["from"][::2], query["to"][::2])
        assert len(path) <= 3 + result["cost"] / 4
        assert all(abs(height - hills(x, y)) < 0.05 for x, height, y in path)
        for a, b in zip(path, path[1:]):
            for share in range(20):
                x, height, y = (p + (q - p) * share / 20 for p, q in zip(a, b))
                assert abs(height - hills(x, y)) < 0.8
    checks = [{"path": result["path"]} for result in results]
    checked = client.ok({**job, "op": "check", "queries": checks})["results"]
    assert [c["cost"] for c in checked] == pytest.approx([r["cost"] for r in results], abs=1e-3)


def test_check_tells_storeys_apart_and_names_the_broken_leg(client):
    house = House(client)
    through_the_ceiling = [house.at(45.5, 12.5, 0), house.at(50.5, 12.5, 3)]
    assert not house.ask("check", {"path": through_the_ceiling})["valid"]
    path = house.path((2.5, 3.5, 0), (55.5, 3.5, 3))["path"]
    crate = {"do": "area", "name": "crate", "block": True, "circle": [*house.at(45, 3.5, 3), 0.3]}
    assert house.ask("check", {"path": path}, changes=[crate])["broken_at"] == 2
    crate["circle"] = [*house.at(45, 3.5, 0), 0.3]
    assert house.ask("check", {"path": path}, changes=[crate])["valid"]


def test_a_path_crosses_cells_that_have_no_height(client):
    deck = {"do": "paint", "rect": [60, 10, 12, 3], "floor": 1, "terrain": 1}
    turn = {"do": "paint", "rect": [69, 13, 3, 6], "floor": 1, "terrain": 1}
    tower = {"do": "paint", "rect": [69, 19, 3, 3], "floor": 1, "terrain": 1, "height": 3}
    house = House(client, changes=[deck, turn, tower])
    points = house.points((50.5, 11.5, 3), (70.5, 20.5, 3))
    assert len(points) > 2 and {p[2] for p in points} == {3}


def test_changes_find_their_floors_by_height(client):
    house = House(client)
    down, up = (50.5, 12.5, 0), (50.5, 12.5, 3)
    lift = {"do": "link", "name": "lift", "from": house.at(*down), "to": house.at(*up), "cost": 1}
    client.ok(house.edit(lift))
    found = house.path((45.5, 20.5, 0), (30.5, 3.5, 2.5))
    at = found["links"][0]["at"]
    assert [house.split(point) for point in found["path"][at : at + 2]] == [down, up]

    corners = [house.at(x, y, 3) for x, y in [(40, -5), (42, -5), (42, 16), (40, 16)]]
    client.ok(house.edit({"do": "area", "name": "door", "block": True, "polygon": corners}))
    assert not house.ask("reach", {"from": house.at(*up), "to": house.at(*down)})["reachable"]
    assert len(house.points((35, 12, 0), (45, 12, 0))) == 2

    edges = [[house.at(21.5, y + 0.5, 1.4), house.at(22.5, y + 0.5, 1.5)] for y in range(8)]
    stairs = {"from": house.at(5, 3, 0), "to": house.at(30, 3, 2.5)}
    for change, is_open in [
        ({"do": "remove", "name": "stairs"}, False),
        ({"do": "ramp", "name": "stairs", "edges": edges}, True),
        ({"do": "fence", "name": "gate", "edges": edges}, False),
    ]:
        client.ok(house.edit(change))
        assert house.ask("reach", stairs)["reachable"] == is_open


def test_a_job_sees_the_heights_of_its_own_changes(client):
    house = House(client)
    raft = {"do": "paint", "rect": [*house.at(65, 2, 0)[::2], 1, 1], "floor": 1}
    changes = [{**raft, "terrain": 1, "height": 7}]
    assert house.nearest(66.5, 3.5, 7, changes=changes)[2] == 7
    assert house.nearest(66.5, 3.5, 7)[2] == 0


def test_every_job_takes_and_gives_positions(client):
    house = House(client)
    down, up, slope = house.at(45.5, 12.5, 0), house.at(45.5, 12.5, 3), house.at(30.5, 3.5, 2.5)
    assert house.ask("range", {"from": up, "max_cost": 0})["cells"] == [[*up, 0]]
    assert house.ask("random", {"from": up, "radius": 0})["cell"] == up
    assert house.ask("sight", {"from": up, "to": house.at(50, 3, 3)})["clear"]
    assert not house.ask("sight", {"from": down, "to": house.at(50, 3, 3)})["clear"]
    costs = client.ok(house.job("matrix", sources=[up, down], targets=[up]))["costs"]
    assert costs[0] == [0] and costs[1][0] > 15
    values = house.ask("field", {"to": slope}, format="cost", at=[up, down, slope])["values"]
    assert 0 == values[2] < values[0] < 6 < values[1]
    for threat, moves in (up, True), (down, False):
        fled = house.ask("path", {"from": up, "away_from": threat, "distance": 1})
        assert (fled["cost"] > 0) == moves
    assert house.ask("path", {"from": down, "to": up, "within": 1})["cost"] > 10
    assert house.ask("path", {"from": down, "to": [110, None, -48]})["status"] == "out_of_bounds"


def test_terrain_gives_heights_and_ramps(client):
    House(client)
    job = {"op": "terrain", "world": "w", "floor": 1, "region": [20, 7, 4, 2]}
    reply = client.ok({**job, "heights": True, "ramps": True})
    assert reply["rows"] == [[None, 2, 1.5, 1, 1.625, 1], [None, 4]] and reply["floor"] == 1
    assert reply["ramps"] == [{"name": "stairs", "at": [22, 7, 1], "to": [21, 7, 0]}]
    paint = {"do": "paint", "floor": 1, "rect": [20, 8, 2, 1], "terrain": "data", "height": "data"}
    changes = [paint, {"do": "paint", "cells": [[23, 7, 1]], "height": None}]
    data = b"\4\5" + struct.pack("<2f", 0.1, math.inf)
    client.ok({"op": "world.edit", "world": "w", "changes": changes}, data)
    rows = client.ok({**job, "heights": True})["rows"]
    assert rows == [[None, 2, 1.5, 1, None, 1], [0.1, 1, None, 3]]
    assert client.ok(job)["rows"] == [[0, 2, 1, 2], [4, 1, 5, 1, 0, 2]]


def test_bad_positions_and_heights_are_refused(client):
    house = House(client)
    up, down, nowhere = house.at(45, 12, 3), house.at(45, 12, 0), house.at(-50, -50, 0)
    link = {"do": "link", "name": "l", "from": up, "to": down, "cost": 1}
    paint = {"do": "paint", "rect": [100, -50, 1, 1]}
    for body, words in [
        (
            house.job("reach", queries=[{"from": up, "to": [1, 2]}]),
            "queries[0].to: expected [x, y, z]",
        ),
        (house.job("check", queries=[{"path": [[1, 2]]}]), "path[0]: expected [x, y, z]"),
        (house.job("terrain", costs=True, heights=True), "not both"),
        (house.edit({**link, "to": [110, -48]}), "changes[0].to: expected [x, y, z]"),
        (house.edit({**link, "to": nowhere}), "changes[0].to: there is no ground"),
        (house.edit({"do": "paint", "height": 2, "line": [up, down]}), "on floors 1 and 0"),
        (house.edit({"do": "paint", "terrain": 2, "rect": [*nowhere, 1, 1]}), "there is no ground"),
        (house.edit({"do": "paint", "terrain": "data", "rect": [*up, 1, 1]}), "give `floor`"),
        (
            house.edit({**paint, "height": 1}, {"do": "paint", "terrain": 2, "line": [up]}),
            "changes[1].line: its floor depends on heights",
        ),
        (house.edit({**paint, "height": 1}, link), "changes[1].from: its floor depends on heights"),
        (house.edit({**paint, "height": "high"}), "changes[0].height: expected a number"),
        (house.edit({**paint, "height": 1e39}), "changes[0].height: expected a number"),
        (house.edit({**paint, "height": "data"}), "changes[0].height takes 64 bytes"),
        (house.edit({"do": "paint", "cells": [up], "height": "data"}), "needs a rect"),
        (house.edit(paint), "changes[0].terrain: missing"),
    ]:
        error = client.error(body)
        assert error["code"] == "bad_request" and words in error["message"]
