"""Paths between true positions on simulated worlds of several floors, and `check` of their points.

PATHYARD_SEEDS sets the number of worlds."""

import copy
import math
import os
import random

import pytest
from floor_model import as_cell
from floor_plane_model import HAIR, FloorPlane
from model import Grid
from plane_model import Plane, between
from simulated import GRIDS
from test_floors import Trial

# Squares of size 1 and 2, a hex, and discs of even size, whose centres are on corners.
SEEDS = range(int(os.environ.get("PATHYARD_SEEDS", 0))) or [0, 1, 2, 6, 11]
BLOCKED = ("start_blocked", "goal_blocked")


class Positions:
    """A trial in world coordinates, where a point is [x, y, floor] and the unit's centre."""

    def __init__(self, client, seed, **options):
        body = ("radius", 2) if seed % 13 == 6 else None  # as in a baked level
        self.trial = trial = Trial(client, seed, body=body, **options)
        self.unit, self.random, self.sides = trial.unit, trial.random, trial.unit.sides
        if changes := trial.fields.pop("changes", None):  # a job's would be in its coordinates
            client.ok({"op": "world.edit", "world": "w", "changes": changes})
        trial.fields["coordinates"] = "world"
        self.body = FloorPlane(self.unit)
        self.plane, self.dot = self.body.plane, copy.copy(self.body)
        self.dot.radius = 3 * HAIR
        self.passes_pinches = self.unit.rules.get("diagonal") == "always"
        edges = sorted(cell for cell, _ in self.sides.leads_to if cell in self.unit.open)
        self.at_ramps = edges or sorted(self.unit.open)

    def cell_under(self, point):
        return (*self.plane.cell_under(point[:2]), point[2])

    def inside(self, cell):
        angle, reach = self.random.uniform(0, math.tau), self.random.uniform(0, 0.48)
        x, y = self.plane.centre(cell[:2])
        return round(x + reach * math.cos(angle), 4), round(y + reach * math.sin(angle), 4), cell[2]

    def by_ramp(self, is_free=True):
        """A cell that is a few sides from a ramp or a closed side."""
        for _ in range(100):
            cell = self.random.choice(self.at_ramps)
            for _ in range(self.random.randrange(8)):
                there = self.random.choice(list(self.unit.grid.around(cell[:2])))
                cell = (there != cell[:2] and self.sides.neighbour(cell, there)) or cell
            if cell in self.unit.world.terrain and (cell in self.unit.open) == is_free:
                return cell
        return None

    def pairs(self, count):
        ends = [self.inside(self.by_ramp()) for _ in range(count)]
        near = [self.nearby(end, ends) for end in ends]
        return list(zip(ends, near))

    def nearby(self, end, others):
        some = self.random.sample(others, self.random.choice([1, 6]))
        return min(some, key=lambda other: math.dist(end[:2], other[:2]) or math.inf)

    def paths(self, pairs, **fields):
        return self.trial.ask("path", [{"from": a, "to": b} for a, b in pairs], **fields)

    def verdicts(self, paths, **fields):
        return (
            self.trial.ask("check", [{"path": path} for path in paths], **fields) if paths else []
        )

    def assert_valid(self, results, **fields):
        found = [result for result in results if "path" in result]
        for result, verdict in zip(found, self.verdicts([r["path"] for r in found], **fields)):
            assert verdict.get("valid"), f"{verdict} {result}"
            if not self.trial.simulation.has_links:
                expected = pytest.approx(result["cost"], rel=1e-3, abs=2e-3)
                assert verdict["cost"] == expected, str(result)

    def walks(self, result):
        points = list(map(as_cell, result["path"]))
        cuts = [link["at"] + 1 for link in result.get("links", [])]
        return [points[a:b] for a, b in zip([0, *cuts], [*cuts, None])]

    def fits(self, point):
        return self.body.sweep(self.cell_under(point), point[:2], point[:2])

    def assert_clear(self, result):
        """The centre keeps to free ground on the floors that the path names, and so does the body
        but where it backs out of an end."""
        if self.passes_pinches or "links" in result:
            return
        points = self.walks(result)[0]
        legs = list(zip(points, points[1:]))
        backing = 4 * self.body.radius + 7
        first = 0 if self.fits(points[0]) else backing
        last = sum(math.dist(a[:2], b[:2]) for a, b in legs)
        last -= 0 if self.fits(points[-1]) else backing
        cell, walked = self.cell_under(points[0]), 0
        for a, b in legs:
            under, length = self.dot.sweep(cell, a[:2], b[:2]), math.dist(a[:2], b[:2])
            assert under, f"the centre cannot go from {a} to {b} in {points}"
            count = math.ceil(4 * length)
            for point in (between(a, b, (i + 0.5) / count) for i in range(count)):
                floors = {under[at][2] for at in self.body.touching(point) if at in under}
                assert a[2] in floors, f"off its floor from {a} to {b} in {points}"
            assert b[2] in {under[at][2] for at in self.body.touching(b[:2]) if at in under}, points
            if max(first, walked) < min(last, walked + length):
                shares = [min(max((end - walked) / length, 0), 1) for end in (first, last)]
                c, d = (between(a, b, share) for share in shares)
                assert self.body.sweep(under[self.plane.cell_under(c)], c, d), (a, b, points)
            cell, walked = under[self.plane.cell_under(b[:2])], walked + length

    def leads(self, a, b, barred=()):
        """Whether the line between two points ends on the floor of the second, whatever the
        terrain. None if it comes too near to a corner to tell."""
        cell, count = self.cell_under(a), math.ceil(500 * math.dist(a[:2], b[:2])) or 1
        for point in (between(a, b, (i + 1) / count) for i in range(count)):
            if (at := self.plane.cell_under(point)) != cell[:2]:
                is_diagonal = not self.unit.grid.is_hex and at[0] != cell[0] and at[1] != cell[1]
                corners = self.plane.edge(cell[:2], at)
                if is_diagonal or any(math.dist(point, corner) < 0.01 for corner in corners):
                    return None
                if not (cell := self.sides.beyond(cell, at, barred=barred)):
                    return False
        return cell[2] == b[2]


@pytest.fixture(params=SEEDS)
def seed(request):
    return request.param


@pytest.fixture
def world(client, seed):
    return Positions(client, seed)


@pytest.mark.parametrize("style", [{}, {"mode": "exact", "turn_radius": 2}], ids=str)
def test_smooth_paths_keep_the_body_clear_and_end_on_their_floors(world, style):
    pairs = world.pairs(30)
    results = world.paths(pairs, **style)
    reached = world.trial.ask("reach", [{"from": a, "to": b} for a, b in pairs])
    for (start, goal), result, reach in zip(pairs, results, reached):
        assert (result["status"] == "found") == bool(reach.get("reachable")), (start, goal)
        if "path" in result:
            assert result["path"][0] == pytest.approx(start, abs=2e-5), result
            assert result["path"][-1] == pytest.approx(goal, abs=2e-5), result
            world.assert_clear(result)
    world.assert_valid(results)


@pytest.mark.parametrize("output", ["cells", "waypoints"])
def test_cells_between_true_ends_are_valid(world, output):
    world.assert_valid(world.paths(world.pairs(30), output=output))


@pytest.mark.parametrize("seed", sorted({*SEEDS, 9}))
def test_any_angle_paths_are_valid(client, seed):
    world = Positions(client, seed, grid="square", is_plain=True)
    pairs = world.pairs(30)
    for style in [{}, {"turn_radius": 1.5}]:
        results = world.paths(pairs, mode="any_angle", **style)
        for (start, goal), result, smooth in zip(pairs, results, world.paths(pairs)):
            assert result["status"] == smooth["status"], (start, goal)
            if "path" in result:
                assert result["path"][0] == pytest.approx(start, abs=2e-5), result
                assert result["path"][-1] == pytest.approx(goal, abs=2e-5), result
        world.assert_valid(results, mode="any_angle")


def test_a_unit_at_a_place_is_placed_on_it(world):
    """Its centre may then be on another floor than the place, or on a ramp's edge."""
    trial = world.trial
    places = [place for place in trial.places(40) if place in trial.costs]
    queries = [trial.pair(trial.start, place) for place in places]
    in_cells = trial.ask("path", queries, coordinates="cells", mode="exact", output="cost")

    def position(place):
        centre = world.body.centre(world.body.point_of(place))
        aside = -HAIR if world.unit.body.disc else HAIR  # the cell that a reply names at a corner
        under = world.plane.cell_under((centre[0] + aside, centre[1] + aside))
        return (*centre, next(cell[2] for cell in world.unit.covers(place) if cell[:2] == under))

    pairs = [(position(trial.start), position(place)) for place in places]
    for result, truth in zip(world.paths(pairs, mode="exact", output="cost"), in_cells):
        assert result["status"] == "found" and result["cost"] <= truth["cost"] + 1e-3
    for result, truth in zip(world.paths(pairs, mode="exact", output="cells"), in_cells):
        assert result["cost"] == pytest.approx(truth["cost"], rel=1e-5, abs=1e-4), result
    world.assert_valid(world.paths(pairs))


def is_in_line(a, b, c):
    lengths = [math.dist(p[:2], q[:2]) for p, q in [(a, b), (b, c), (a, c)]]
    cross = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    return lengths[2] > max(lengths[:2]) and abs(cross) < 1.5e-5 * lengths[2]


def test_check_takes_paths_with_fewer_or_more_points(world):
    found = [r for r in world.paths(world.pairs(30)) if "path" in r and "links" not in r]
    fewer, more, moved = [], [], []
    for result in found:
        path = result["path"]
        triples = zip(path, path[1:], path[2:])
        kept = [b for a, b, c in triples if a[2] == b[2] or not is_in_line(a, b, c)]
        if not world.passes_pinches:  # a change of floor may lie where such a step begins
            fewer.append({**result, "path": [path[0], *kept, path[-1]]})
        points = path[:1]
        for a, b in zip(path, path[1:]):
            shares = sorted(world.random.sample(range(1, 20), 3)) if math.dist(a, b) > 1.1 else []
            inner = [
                between(a, b, share / 20.3) for share in shares if math.dist(a[:2], b[:2]) > 0.1
            ]
            points += [[round(x, 5), round(y, 5), a[2]] for x, y in inner] + [b]
        more.append({**result, "path": points})
        moved.append([*path[:-1], [*path[-1][:2], (path[-1][2] + 1) % world.unit.world.floors]])
    world.assert_valid(fewer + more)
    for path, verdict in zip(moved, world.verdicts(moved)):
        assert not verdict.get("valid") or len(path) == 1, path


def test_check_of_one_leg_agrees_with_the_model(world):
    pairs = [(a, b) for a, b in world.pairs(150) if world.fits(a) and world.fits(b)]
    is_square = not (world.unit.grid.is_hex or world.unit.body.disc)
    for (a, b), verdict in zip(pairs, world.verdicts(pairs, mode="fast")):
        swept = world.body.sweep(world.cell_under(a), a[:2], b[:2])
        has_room = bool(swept) and world.cell_under(b) in swept.values()
        if is_square and world.unit.body.size > 1:  # it needs more room than its disc
            assert has_room or not verdict["valid"], (a, b)
        else:
            assert verdict["valid"] == has_room, (a, b)


def test_paths_stop_in_range(world):
    for radius in (1.5, 4):
        pairs = world.pairs(15)
        queries = [{"from": a, "to": b, "within": radius} for a, b in pairs]
        results = world.trial.ask("path", queries)
        for (_, goal), result in zip(pairs, results):
            if "path" in result:
                end = as_cell(result["path"][-1])
                assert math.dist(end[:2], goal[:2]) <= radius + world.body.radius + 1.5, result
                if len(world.body.touching(end[:2])) == 1 and world.body.radius <= 0.5:
                    assert end[2] == goal[2] or world.leads(end, goal) is not False, (goal, result)
        world.assert_valid(results)


def test_escape_follows_ramps_and_passes_no_closed_side(world):
    cells = filter(None, (world.by_ramp(is_free=i % 3 == 0) for i in range(30)))
    starts = list(map(world.inside, cells))
    pairs = [(start, start) for start in starts]
    plain = world.paths(pairs)
    results = world.paths(pairs, escape=True, partial=True, output="cells")
    for start, before, result in zip(starts, plain, results):
        if before["status"] in BLOCKED and "path" in result:
            exit = as_cell(result["path"][0])
            near = (*between(exit, start, 1e-3 / (math.dist(exit[:2], start[:2]) or 1)), exit[2])
            if len(world.body.touching(exit[:2])) == 1:
                assert world.leads(start, near, world.sides.fenced) is not False, (start, result)


def flights(grid, first, height):
    """Three floors from `first`, with a stair whose second flight lies over its first."""
    pillars = random.Random(1)
    layout, floors = Grid(grid), range(first, first + 3)
    cells = [(x, y) for x in range(40) for y in range(30)]
    sides = [(a, b) for a in cells for b in layout.around(a) if a[0] == 19 and b[0] == 20]
    edges = [[[*a, f], [*b, f + 1]] for a, b in sides if 0 <= b[1] < 14 for f in floors[:2]]
    changes = [{"do": "ramp", "name": "stair", "edges": edges}]
    for floor in floors:
        changes += [
            {"do": "paint", "floor": floor, "rect": [0, 0, 40, 30], "terrain": 1},
            {"do": "paint", "floor": floor, "cells": pillars.sample(cells, 8), "terrain": 0},
        ]
    changes.append({"do": "profile", "name": "disc", "radius": 2})
    body = {"op": "world.create", "world": "w", "replace": True, "grid": grid, "fill": 0}
    return {**body, "width": 40, "height": height, "floors": first + 3, "changes": changes}


@pytest.mark.parametrize("grid", sorted(set(GRIDS)))
def test_the_top_of_a_tall_stack_is_like_the_bottom(client, grid):
    plane, answers = Plane(Grid(grid), ()), []
    for first, height in [(0, 30), (61, 8000)]:
        client.ok(flights(grid, first, height))
        choose = random.Random(2)

        def position():
            x, y = plane.centre((choose.randrange(2, 38), choose.randrange(2, 28)))
            x += choose.choice([0, 0.5, choose.random()])
            return x, y, first + choose.randrange(3)

        queries = [{"from": position(), "to": position()} for _ in range(40)]
        for fields in [{"profile": "disc"}, {"profile": "disc", "turn_radius": 3}, {}]:
            job = {"world": "w", "coordinates": "world", "mode": "exact", **fields}
            results = client.ok({"op": "path", "queries": queries, **job})["results"]
            paths = [{"path": result["path"]} for result in results if "path" in result]
            job.pop("turn_radius", None)
            verdicts = client.ok({"op": "check", "queries": paths, **job})["results"]
            assert len(paths) > 20 and [p for p, v in zip(paths, verdicts) if not v["valid"]] == []
            answers.append([result.get("cost", 0) for result in results])
    for low, high in zip(answers, answers[3:]):
        # Rounding chooses among places that are equally near.
        assert sum(a != pytest.approx(b, rel=0.02) for a, b in zip(low, high)) <= 2


@pytest.mark.parametrize("output", ["smooth", "cells"])
@pytest.mark.parametrize("zone_floor, status", [(0, "found"), (1, "unreachable")])
def test_a_square_that_backs_out_of_a_closed_side_meets_its_own_floors_zones(
    client, output, zone_floor, status
):
    """Its anchor starts beyond that side, on a ramp that leads down."""
    changes = [
        {"do": "ramp", "name": "down", "edges": [[[3, y, 1], [4, y, 0]] for y in range(8)]},
        {"do": "area", "name": "zone", "rect": [9, 0, 2, 8], "floor": zone_floor, "stop": True},
        {"do": "profile", "name": "default", "size": 4},
    ]
    client.create("w", 24, 8, floors=2, changes=changes)
    job = {"world": "w", "coordinates": "world", "one_turn": True}
    start, goal = [5.2, 4, 1], [20, 4, 1]
    queries = [{"from": start, "to": goal}]
    result = client.ok({"op": "path", "queries": queries, "output": output, **job})["results"][0]
    assert result["status"] == status
    queries = [{"path": result.get("path", [start, goal])}]
    verdict = client.ok({"op": "check", "queries": queries, **job})["results"][0]
    assert verdict["valid"] == (status == "found")
