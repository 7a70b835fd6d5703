"""Paths between true positions, and `check` of their points, against plane_model.py."""

import math
import os
import pathlib
import random

import pytest
from model import Grid, Unit, World, distance_between_lines
from plane_model import LINE_SPACING, Plane, between
from simulated import GRIDS, Simulation

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 4))
FRAMES = [(1, (0, 0)), (32, (100, -64)), (0.3, (-7.1, 2.05)), (1 / 3, (0, 0))]


class Trial:
    """Takes and gives points in the plane, and speaks to the service in a frame's units."""

    def __init__(self, client, plane, frame, size=1, radius=None, **fields):
        self.client, self.plane, (self.cell_size, self.offset) = client, plane, frame
        self.fields = {"world": "w", "coordinates": "world", **fields}
        hex_radius = LINE_SPACING * (size - 2 / 3)
        self.radius = radius or (hex_radius if plane.grid.is_hex else size / 2)
        self.limit = 2 if size == 1 and not radius else 4 * self.radius + 7

    def to_world(self, point):
        return [offset + n * self.cell_size for n, offset in zip(point, self.offset)]

    def points(self, result):
        return [
            tuple((n - offset) / self.cell_size for n, offset in zip(point, self.offset))
            for point in result["path"]
        ]

    def ask(self, op, queries, **fields):
        return self.client.ok({"op": op, "queries": queries, **self.fields, **fields})["results"]

    def paths(self, pairs, **fields):
        queries = [{"from": self.to_world(a), "to": self.to_world(b)} for a, b in pairs]
        return self.ask("path", queries, **fields)

    def assert_valid(self, results, **fields):
        found = [result for result in results if "path" in result]
        checked = self.ask("check", [{"path": result["path"]} for result in found], **fields)
        for result, verdict in zip(found, checked):
            assert verdict["valid"], f"{result} {verdict}"
            assert verdict["cost"] == pytest.approx(
                result["cost"], rel=1e-4, abs=1e-3 * self.cell_size
            ), str(result)

    def assert_clear(self, result, passes_pinches=False):
        points = self.points(result)
        links = {points[link["at"]] for link in result.get("links", [])}

        def skip(a, b):
            is_diagonal_step = all(abs(abs(p - q) - 1) < 1e-4 for p, q in zip(a, b))
            return a in links or (passes_pinches and is_diagonal_step)

        assert not self.plane.overlaps(points, self.radius, self.limit, skip), points

    def assert_ends(self, result, start, goal):
        points = self.points(result)
        assert math.dist(points[0], start) < 2e-5 and math.dist(points[-1], goal) < 2e-5, points


def position_in(plane, cell, random):
    """Often on a border or a corner, as positions in whole pixels are."""
    x, y = plane.centre(cell)
    if plane.grid.is_hex:
        angle, reach = random.uniform(0, math.tau), random.choice([0, 0.2, 0.4, 0.499])
        return x + reach * math.cos(angle), y + reach * math.sin(angle)
    spots = [random.uniform(-0.5, 0.5) for _ in range(6)] + [-0.5, -0.25, 0, 0.4999]
    return x + random.choice(spots), y + random.choice(spots)


def simulate(client, seed, is_plain=False):
    """A world with every feature, or if `is_plain` one that has any-angle paths."""
    simulation = Simulation(random.Random(seed), "square" if is_plain else GRIDS[seed % len(GRIDS)])
    simulation.width, simulation.height = 66, 35
    simulation.is_even |= is_plain
    body, data = simulation.create()
    profile, choice = body["changes"][0], simulation.random.choice
    body["changes"] = body["changes"][:20]
    if is_plain:
        kept = [c for c in body["changes"] if c["do"] in ("paint", "area", "link")]
        body["changes"] = [profile, *kept]
    profile["wall_margin"] = choice([0, 0, 2])
    size, radius = profile["size"], choice([None, None, None, 0.2, 0.45, 0.6, 1.1])
    if radius:
        del profile["size"]
        profile["radius"] = radius
    unit = Unit(World(body, data), "unit")
    frame = choice(FRAMES)
    client.ok({**body, "cell_size": frame[0], "offset": frame[1]}, data)
    plane = Plane(unit.grid, unit.open, unit.fenced)
    return simulation.random, unit, Trial(client, plane, frame, size, radius, profile="unit")


def pairs_in(plane, random, count):
    free = sorted(plane.free)
    pairs = []
    for _ in range(count):
        start = random.choice(free)
        near = [cell for cell in plane.grid.around(start, 3) if cell in plane.free]
        goal = random.choice(random.choice([free, near]))
        pairs.append((position_in(plane, start, random), position_in(plane, goal, random)))
    return pairs


@pytest.mark.parametrize("seed", range(SEEDS))
def test_smooth_paths_keep_the_body_clear_and_are_valid(client, seed):
    random, unit, trial = simulate(client, seed)
    pairs = pairs_in(trial.plane, random, 40)
    pinches = unit.rules.get("diagonal") == "always"
    reached = trial.ask("reach", [dict(zip(["from", "to"], map(trial.to_world, p))) for p in pairs])
    for fields in [{}, {"mode": "exact", "turn_radius": 2 * trial.cell_size}]:
        results = trial.paths(pairs, **fields)
        trial.assert_valid(results)
        trial.assert_valid(results, mode="fast")
        for pair, result, reach in zip(pairs, results, reached):
            assert ("path" in result) == reach["reachable"], (pair, result, reach)
            if "path" in result:
                trial.assert_ends(result, *pair)
                trial.assert_clear(result, pinches)
    anywhere = [(between(*pair, 0.3), between(*pair, 0.8)) for pair in pairs]
    trial.assert_valid(trial.paths(anywhere, escape=True, partial=True))
    for output in ("cells", "waypoints"):
        trial.assert_valid(trial.paths(pairs, output=output))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_distances_are_true_ones(client, seed):
    random, unit, trial = simulate(client, 100 + seed, is_plain=seed % 4 == 2)
    pairs = pairs_in(trial.plane, random, 30)
    distances = [random.choice([0, 0.3, 1, 2.5, 9]) for _ in pairs]
    fields = {"mode": "any_angle"} if seed % 4 == 2 else {}
    for goal, distance in [("to", "within"), ("away_from", "distance")]:
        queries = [
            {"from": trial.to_world(a), goal: trial.to_world(b), distance: d * trial.cell_size}
            for (a, b), d in zip(pairs, distances)
        ]
        results = trial.ask("path", queries, **fields)
        trial.assert_valid(results, **fields)
        for (a, b), d, result, whole in zip(pairs, distances, results, trial.paths(pairs)):
            assert "path" in result or goal != "to" or "path" not in whole, (a, b, d)
            if "path" in result:
                points = trial.points(result)
                beyond = math.dist(points[-1], b) - d
                assert math.dist(points[0], a) < 2e-5
                assert (beyond if goal == "to" else -beyond) < 1e-5, (a, b, d, points)
                if not fields:
                    trial.assert_clear(result, unit.rules.get("diagonal") == "always")


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_any_angle_paths_are_valid(client, seed):
    random, unit, trial = simulate(client, 200 + seed, is_plain=True)
    pairs = pairs_in(trial.plane, random, 40)
    for fields in [{}, {"turn_radius": 3 * trial.cell_size}]:
        results = trial.paths(pairs, mode="any_angle", **fields)
        trial.assert_valid(results, mode="any_angle")
        for pair, result in zip(pairs, results):
            if "path" in result:
                trial.assert_ends(result, *pair)
                points = trial.points(result)
                links = {link["at"] for link in result.get("links", [])}
                for index, leg in enumerate(zip(points, points[1:])):
                    assert index in links or not trial.plane.crosses_edge(*leg)
                if "radius" in unit.rules:
                    trial.assert_clear(result)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_paths_in_cells_are_valid(client, seed):
    is_plain = seed % 4 == 2
    random, unit, trial = simulate(client, 300 + seed, is_plain)
    trial.fields["coordinates"], trial.cell_size, trial.offset = "cells", 1, (0, 0)
    free = sorted(unit.open)
    queries = [{"from": random.choice(free), "to": random.choice(free)} for _ in range(30)]
    for fields in [{"output": "smooth"}, {"mode": "any_angle"}][: 1 + is_plain]:
        for turn_radius in (0, 2.5):
            results = trial.ask("path", queries, turn_radius=turn_radius, partial=True, **fields)
            trial.assert_valid(results)
            for result in results:
                if "path" in result and unit.grid.is_hex:
                    trial.assert_clear(result)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_check_refuses_a_path_that_an_edit_obstructs(client, seed):
    random, unit, trial = simulate(client, 400 + seed)
    plane = trial.plane
    for result in trial.paths(pairs_in(plane, random, 30)):
        points = trial.points(result) if "path" in result and "links" not in result else []
        if len(points) < 2 or unit.rules.get("diagonal") == "always":
            continue
        spot = between(*random.choice(list(zip(points, points[1:]))), random.random())
        cell = random.choice(plane.grid.around(plane.cell_under(spot)))
        near = random.choice([c for c in plane.grid.around(cell) if c != cell])
        if not {cell, near} <= plane.free:
            continue
        wall = {"do": "area", "name": "new", "cells": [cell], "block": True}
        fence = {"do": "fence", "name": "new", "edges": [[cell, near]]}
        change = {**random.choice([wall, fence]), "coordinates": "cells"}
        sides = [near] if "edges" in change else set(plane.grid.around(cell)) - {cell}
        edges = [plane.edge(cell, side) for side in sides]

        def gap(a, b):
            return min(distance_between_lines(a, b, *edge) for edge in edges)

        (verdict,) = trial.ask("check", [{"path": result["path"]}], changes=[change])
        gaps = [gap(*leg) for leg in zip(points, points[1:])]
        is_by_an_end = any(
            math.dist(plane.centre(cell), end) < trial.limit + trial.radius + 2
            and plane.clearance(end, end, trial.radius) < trial.radius
            or gap(end, end) < trial.radius
            for end in (points[0], points[-1])
        )
        is_at_centres = all(math.dist(p, plane.centre(plane.cell_under(p))) < 1e-4 for p in points)
        if min(gaps) < trial.radius - 1e-3 and not is_by_an_end and not is_at_centres:
            assert not verdict["valid"], (points, change)
            assert gaps[verdict["broken_at"]] < 1.5 * trial.radius
        if min(gaps) > 1.5 * trial.radius and not is_by_an_end:
            assert verdict["valid"], (points, change)


def draw(client, rows, *changes, **fields):
    """A world of cells of size 1, from a picture."""
    data = bytes({".": 1, "#": 0}.get(c, ord(c) - ord("0")) for row in rows for c in row)
    body = {"op": "world.create", "world": "w", "replace": True, "changes": changes, **fields}
    client.ok({**body, "width": len(rows[0]), "height": len(rows)}, data)
    return Trial(client, Plane(Grid(fields.get("grid", "square")), set()), FRAMES[0])


def profile(**fields):
    return {"do": "profile", "name": "default", **fields}


@pytest.mark.parametrize(
    "rows, unit, path",
    [
        (["....."] * 3, {}, [(0.9, 1.2), (4.1, 1.9)]),
        (["....."] * 3, {}, [(1.9, 1.5), (2.1, 1.5)]),
        (["....."] * 3, {}, [(1.2, 0.1), (2.2, 2.95)]),
        (["......"] * 4, {"size": 3}, [(1.6, 1.7), (4.4, 2.4)]),
        # It leaves the wall that it overlaps, and neither end turns back for a cell's centre.
        (["........"] * 2, {}, [(0.9, 0.2), (1.5, 0.5), (6.5, 0.5), (7.1, 0.2)]),
        # A disc cuts a corner closer than the square of its size.
        (["...#", "....", "....", "...."], {"radius": 0.6}, [(1.1, 0.7), (3.3, 2.22)]),
    ],
)
def test_paths_are_straight_where_there_is_room(client, rows, unit, path):
    trial = draw(client, rows, profile(**unit))
    (result,) = trial.paths([(path[0], path[-1])])
    assert trial.points(result) == path
    assert result["cost"] == pytest.approx(sum(map(math.dist, path, path[1:])), abs=1e-4)


def test_a_large_unit_backs_out_of_a_nook(client):
    rows = ["##.###", "##.###", "......", "......", "......"]
    trial = draw(client, rows, profile(size=2))
    free = {(x, y) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "."}
    pairs = [((2.3, 0.4), (5, 4)), ((1, 4), (2.5, 0.5))]
    results = trial.paths(pairs)
    trial.assert_valid(results)
    for pair, result in zip(pairs, results):
        trial.assert_ends(result, *pair)
        assert not Plane(Grid("square"), free).overlaps(trial.points(result), 1, 6)


def test_a_unit_against_a_fence_stays_on_its_side(client):
    fence = {"do": "fence", "name": "f", "edges": [[[1, y], [2, y]] for y in range(3)]}
    for unit in [{}, {"size": 2}, {"radius": 0.7}]:
        trial = draw(client, ["...."] * 3, profile(**unit), fence)
        results = trial.paths([((2 - 1e-7, 1.5), goal) for goal in [(1, 1), (3, 1), (2.001, 1.5)]])
        assert [result["status"] for result in results] == ["found", "unreachable", "unreachable"]
        assert not trial.ask("check", [{"path": [[1.9999, 1.5], [3, 1.5]]}])[0]["valid"]


def test_a_centre_in_a_wall_is_blocked_unless_it_escapes(client):
    trial = draw(client, ["..#.."])
    pairs = [((2.2, 0.5), (0.5, 0.5)), ((0.5, 0.5), (2.2, 0.5)), ((0.5, 0.5), (2, 0.5))]
    statuses = [result["status"] for result in trial.paths(pairs)]
    assert statuses == ["start_blocked", "goal_blocked", "found"]
    assert trial.paths(pairs, escape=True)[0]["path"] == [[1.5, 0.5], [0.5, 0.5]]


def test_distances_and_budgets_are_met_exactly(client):
    trial = draw(client, ["." * 20] * 20)
    start, goal = [2.2, 3.3], [14.2, 8.3]
    near, far, standing = trial.ask(
        "path",
        [
            {"from": start, "to": goal, "within": 4},
            {"from": [8.2, 8.3], "away_from": [7.6, 7.5], "distance": 6},
            {"from": start, "to": goal, "within": 13.01},
        ],
    )
    assert [near["cost"], far["cost"]] == pytest.approx([9, 5], abs=1e-4)
    assert (standing["cost"], standing["path"]) == (0, [start])
    pair = [((1.9, 1.5), (3.1, 1.5))]
    statuses = [trial.paths(pair, max_cost=cost)[0]["status"] for cost in (1.2, 1.19)]
    assert statuses == ["found", "over_budget"]


def test_a_unit_stands_only_if_it_sees_its_goal_from_where_it_is(client):
    trial = draw(client, [".#...", ".....", "....."])
    queries = [{"from": [0.5, y], "to": [4.5, 1.1], "within": 9, "sight": True} for y in (1.1, 0.9)]
    seeing, hidden = trial.ask("path", queries)
    assert seeing["path"] == [[0.5, 1.1]] and hidden["path"] == [[0.5, 0.9], [0.5, 1.5]]


def test_check_judges_a_straight_line_by_the_body(client):
    trial = draw(client, ["....."] * 3)
    queries = [{"path": trial.paths([((0.6, 1.3), (4.4, 1.3))])[0]["path"]}]
    changes = [{"do": "paint", "rect": [2, 0, 1, 1], "terrain": 0}]
    assert not trial.ask("check", queries, changes=changes)[0]["valid"]
    assert trial.ask("check", queries, changes=changes, mode="any_angle")[0]["valid"]


def test_a_cost_alone_counts_the_ways_to_the_true_ends(client):
    trial = draw(client, ["." * 200] * 3)
    ends = [(1.1, 1.5), (1.9, 1.5), (198.9, 1.5)]
    costs = [abs(a[0] - b[0]) for a in ends[:1] for b in ends]
    for mode in ("fast", "exact"):
        results = trial.paths([(ends[0], end) for end in ends], output="cost", mode=mode)
        job = {"op": "matrix", **trial.fields, "sources": ends[:1], "targets": ends, "mode": mode}
        assert [result["cost"] for result in results] == client.ok(job)["costs"][0]
        assert [result["cost"] for result in results] == pytest.approx(costs, abs=1e-4)


@pytest.mark.parametrize("mode", ["fast", "exact", "any_angle"])
def test_the_nearest_of_several_true_goals_is_chosen(client, mode):
    trial, rng = draw(client, ["." * 30] * 30), random.Random(1)
    queries = []
    for spread in [0.5, 2, 12] * 20:
        start, *goals = ([rng.uniform(-spread, spread) + 15 for _ in "xy"] for _ in range(6))
        queries.append({"from": start, "to_any": goals, **rng.choice([{}, {"within": 0.1}])})
    for query, result in zip(queries, trial.ask("path", queries, mode=mode)):
        nearest = min(math.dist(query["from"], goal) for goal in query["to_any"])
        assert result["cost"] == pytest.approx(max(0, nearest - query.get("within", 0)), abs=1e-3)


def test_a_smooth_path_with_a_margin_is_within_its_own_cost(client):
    rows = ["." * 14] * 5 + ["." * 6 + "##" + "." * 6] + ["." * 14] * 5
    trial = draw(client, rows, profile(diagonal="never", wall_margin=2))
    trial.fields.update(coordinates="cells", output="smooth", mode="exact", turn_cost=2)
    for x in range(14):
        queries = [{"from": [0, 0], "to": [x, 10]}]
        results = trial.ask("path", queries)
        assert trial.ask("path", queries, max_cost=results[0]["cost"] + 1e-4) == results


@pytest.mark.parametrize("fields", [{}, {"mode": "any_angle"}, {"output": "cells"}])
def test_a_bias_does_not_hide_a_true_goal_that_is_within_budget(client, fields):
    trial = draw(client, ["." * 12] * 3)
    query = {"from": [5.9, 1.5], "to_any": [[7.1, 1.5], [2.5, 1.5]], "bias": [9, 0]}
    (result,) = trial.ask("path", [query], max_cost=3.1 if "output" in fields else 1.3, **fields)
    assert (result["status"], result.get("goal")) == ("found", 0)


def test_check_tells_a_point_from_a_body(client):
    trial = draw(client, ["..#..", ".....", "....."])
    trial.fields["coordinates"] = "cells"

    def is_valid(path, **fields):
        return trial.ask("check", [{"path": path}], **fields)[0]["valid"]

    grazing, taut = [[0.5, 0.5], [4.5, 2.5]], [[0.5, 0.5], [2, 1], [3, 1], [4.5, 0.5]]
    assert is_valid(grazing) and is_valid(grazing, mode="any_angle")
    assert not is_valid(grazing, mode="fast")
    assert not is_valid([*grazing, [0.5, 2.5]])
    assert is_valid(taut) and is_valid([[2, 1], [3, 1]], mode="any_angle")
    for change in [
        {"do": "paint", "cells": [[2, 1]], "terrain": 0},
        {"do": "paint", "cells": [[1, 1]], "terrain": 0},
        {"do": "fence", "name": "f", "edges": [[[1, 1], [2, 1]]]},
    ]:
        assert not is_valid(taut, changes=[change])
    assert is_valid([[0.0, 1.0], [4.0, 1.0]]) and not is_valid([[0.0, 0.0], [4.0, 0.0]])
    outside = trial.ask("check", [{"path": [[0.5, 1.5], [4.5, 1.5], [1e300, 1.5]]}])
    assert outside == [{"status": "out_of_bounds", "valid": False, "broken_at": 1}]


@pytest.mark.parametrize("grid", GRIDS[1::2])
def test_smooth_paths_on_hexes_pay_for_the_ground_that_they_cross(client, grid):
    rng = random.Random(grid)
    rows = ["".join(rng.choices("1112", k=9)) for _ in range(9)]
    trial = draw(client, rows, grid=grid, origin=[-3, 5])
    costs = {(x - 3, y + 5): int(c) for y, row in enumerate(rows) for x, c in enumerate(row)}
    ends = [
        [(x + 0.03, y + 0.011) for x, y in map(trial.plane.centre, pair)]
        for pair in [((-3, 5), (5, 13)), ((4, 6), (-2, 11))]
    ]
    for result in trial.paths(ends):
        points = trial.points(result)
        nudged = [(x + 1e-4, y + 1e-4) for x, y in points], [
            (x - 1e-4, y - 1e-4) for x, y in points
        ]
        sides = [[trial.plane.line_cost(costs, *leg, 100) for leg in zip(p, p[1:])] for p in nudged]
        assert sum(map(min, *sides)) - 0.1 < result["cost"] < sum(map(max, *sides)) + 0.1
    trial = draw(client, ["." * 9] * 9, grid=grid)
    query = {"from": [1, 1], "to": [7, 4]}
    (result,) = trial.ask("path", [query], coordinates="cells", output="smooth")
    ends = [trial.plane.centre(cell) for cell in query.values()]
    trial.assert_ends(result, *ends)
    assert result["cost"] == pytest.approx(math.dist(*ends), abs=1e-4)


@pytest.mark.parametrize(
    "name, unit",
    [
        ("arena2", {}),
        ("den520d", {}),
        ("Boston_0_256", {}),
        ("brc202d", {"size": 2}),
        ("den520d", {"radius": 0.7}),
    ],
)
def test_paths_on_published_maps(client, name, unit):
    """Of 2,000 paths on each, none puts the body in a wall, and `check` accepts them all."""
    file = pathlib.Path(os.environ.get("PATHYARD_DATA", "/nonexistent"), "movingai", f"{name}.map")
    if not file.exists():
        pytest.skip("PATHYARD_DATA does not name the published maps")
    rows = [
        "".join("." if c in ".GS" else "#" for c in row)
        for row in file.read_text().split("\n")[4:]
        if row
    ]
    draw(client, rows, profile(**unit), cell_size=32, offset=[100, -64])
    free = [(x, y) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "."]
    trial = Trial(client, Plane(Grid("square"), set(free)), FRAMES[1], **unit)
    rng, count = random.Random(name), 0
    while count < 2000:
        ends = [(x + rng.random(), y + rng.random()) for x, y in rng.choices(free, k=400)]
        pairs = list(zip(ends[::2], ends[1::2]))
        results = trial.paths(pairs)
        trial.assert_valid(results, mode="fast")
        for pair, result in zip(pairs, results):
            if "path" in result:
                count += 1
                trial.assert_ends(result, *pair)
                trial.assert_clear(result)
