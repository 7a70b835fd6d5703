"""Every feature of paths at once: the answers agree with each other and with plane_model.py."""

import copy
import math
import os

import pytest
from disc_model import Disc
from goal_model import Seeker
from mixture import Scene, is_in_plane
from model import STEPS, distance_between_lines, plus
from plane_model import LINE_SPACING, between

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 8))
HAIR = 1e-3  # in cells


def walked_legs(points, result):
    links = {link["at"] for link in result.get("links", [])}
    return [leg for index, leg in enumerate(zip(points, points[1:])) if index not in links]


def expect(holds, fault, *facts):
    assert holds, f"{fault}: {facts}"


def check_body(scene, query, style, result, plane):
    points = scene.points(result, style)
    walked = walked_legs(points, result)

    def skip(a, b):
        is_step = all(abs(abs(p - q) - 1) < HAIR for p, q in zip(a, b))
        return (a, b) not in legs and is_link(a, b) or (scene.passes_pinches and is_step)

    def is_link(a, b):
        return any(math.dist(a, points[link["at"]]) < HAIR for link in result.get("links", []))

    legs = set(walked)
    if style.get("output") == "smooth" or (is_in_plane(style) and "radius" in scene.rules):
        limit = 4 * scene.radius + 7 if scene.in_world else 0
        hits = plane.overlaps(points, scene.radius, limit, skip)
        expect(not hits, "body in a wall", query, style, result, hits)
    else:
        hits = [leg for leg in walked if plane.crosses_edge(*leg)]
        expect(not hits, "through a wall", query, style, result, hits)


def check_ends(scene, query, style, result):
    points, facts = scene.points(result, style), (query, style, result)
    if not style.get("escape"):
        expect(math.dist(points[0], scene.centre(query["from"])) < HAIR, "start", *facts)
    if result["status"] == "partial":
        return
    end, within = points[-1], query.get("within", 0) / scene.scale
    slack = HAIR if scene.in_world else 2 * scene.size  # in cells, from the unit's nearest cell
    if "away_from" in query:
        gap = min(math.dist(end, scene.centre(threat)) for threat in query["away_from"])
        least = query["distance"] / scene.scale * (1 if scene.in_world else LINE_SPACING)
        expect(gap > least - HAIR, "too near", *facts)
    elif "to_area" in query:
        cells = scene.world.shape(scene.world.features[query["to_area"]])
        gap = min(math.dist(end, scene.plane.centre(cell)) for cell in cells)
        expect(gap < max(within, 1.5) + 1.5 * scene.size, "far from its area", *facts)
    else:
        goal = query["to_any"][result["goal"]] if "to_any" in query else query["to"]
        most = within + (slack if "within" in query else HAIR)
        expect(math.dist(end, scene.centre(goal)) < most, "far from its goal", *facts)


def check_breaches(scene, query, style, result):
    """The body keeps out of the walls that it could breach but does not."""
    listed = {breach["name"] for breach in result.get("breaches", [])}
    standing = [cells for name, cells in scene.point.walls.items() if name not in listed]
    if standing and style.get("output") == "smooth" and not (listed and scene.grid.is_hex):
        check_body(scene, query, style, result, scene.without(frozenset().union(*standing)))


def check_zones(scene, query, style, result):
    """A unit of one cell does not go well into a zone other than at its path's ends."""
    points = scene.points(result, style)
    ends = {
        scene.plane.cell_under(plus(points[i], (x * HAIR, y * HAIR)))
        for i in (0, -1)
        for x, y in STEPS
    }
    for a, b in walked_legs(points, result):
        pieces = math.ceil(2 * math.dist(a, b))
        for point in (between(a, b, (i + 0.5) / pieces) for i in range(pieces)):
            cell = scene.plane.cell_under(point)
            is_inside = (
                cell in scene.point.zone and math.dist(point, scene.plane.centre(cell)) < 0.45
            )
            expect(not is_inside or cell in ends, "through a zone", query, style, result, cell)


def check_sight(scene, query, style, result):
    """Only the goal's own cell may be in the way, or a wall that the unit stands in to breach."""
    ends = result["path"][-1], query["to"]
    (sight,) = scene.ask("sight", [dict(zip(["from", "to"], ends))])
    gap = min(math.dist(sight["hit"], end) for end in ends) if "hit" in sight else 0
    expect(gap < 0.71 * scene.scale, "out of sight", query, style, result, sight)


def check_paths(scene, queries, style, results):
    found = [(query, result) for query, result in zip(queries, results) if "path" in result]
    for (query, result), verdict in zip(found, scene.check([r for _, r in found], style)):
        facts = query, style, result, verdict
        expect(verdict["valid"], "invalid", *facts)
        excess = verdict.get("cost", result["cost"]) - result["cost"]
        may_be_less = scene.mixture.has_links and not is_in_plane(style)
        error = excess if may_be_less else abs(excess)
        expect(error < 5 * HAIR * scene.scale + 1e-4 * result["cost"], "cost", *facts)
        check_ends(scene, query, style, result)
        if style.get("output") != "cells":
            check_body(scene, query, style, result, scene.plane)
            check_breaches(scene, query, style, result)
        if scene.size == 1 and style.get("one_turn"):
            check_zones(scene, query, style, result)
        must_see = query.get("sight") and "to" in query and result["status"] == "found"
        if must_see and scene.size == 1 and scene.in_world:
            check_sight(scene, query, style, result)


def check_budget(scene, query, style, result):
    for share in (1, 0.9):
        budget = result["cost"] * share + 1e-4 * scene.scale
        (tight,) = scene.ask("path", [query], **style, max_cost=budget)
        facts = query, style, result, budget, tight
        expect(tight.get("cost", 0) <= budget + 1e-4 * scene.scale, "over its budget", *facts)
        expect("cost" in tight or share < 1, "refused its own cost", *facts)
        check_paths(scene, [query], style, [tight])


def is_bounded(scene, style):
    """By `output: cost`. A smooth path pays to go round a corner that steps may cut."""
    cuts_corners = scene.rules.get("diagonal") in ("corner", "always")
    bends_steps = scene.grid.is_hex and "radius" in scene.rules
    goes_round = style.get("output") == "smooth" and (cuts_corners or bends_steps)
    return style.get("mode") == "fast" and not goes_round


def check_styles(scene):
    queries, options = [scene.query() for _ in range(12)], scene.options()
    bounds = scene.ask("path", queries, **options, output="cost")
    for style in scene.styles(options):
        results = scene.ask("path", queries, **style)
        check_paths(scene, queries, style, results)
        for query, result, bound in zip(queries, results, bounds):
            facts = query, style, result, bound
            expect(result["status"] == bound["status"], "status", *facts)
            if is_bounded(scene, style) and "cost" in bound and "bias" not in query:
                most = bound["cost"] + HAIR * scene.scale
                expect(result.get("cost", 0) <= most, "over its bound", *facts)
        if found := [pair for pair in zip(queries, results) if "cost" in pair[1]]:
            query, result = scene.random.choice(found)
            check_budget(scene, query, style, result)


def follow(scene, field, cell):
    """Where a stored field of directions leads from a cell, or None."""
    x, y, width, _ = field.get("cell_region", field["region"])
    directions = scene.client.redis.get(field["key"])
    links = {place_of(scene, link["at"]): link["to"] for link in field.get("links", [])}
    for _ in directions:
        direction = directions[(cell[1] - y) * width + cell[0] - x]
        if direction in (8, 255):
            return cell if direction == 8 else None
        cell = place_of(scene, links[cell]) if direction == 9 else plus(cell, STEPS[direction])
    return None


def place_of(scene, position):
    return scene.plane.cell_under(plus(scene.centre(position), (-scene.inset,) * 2))


def check_other_jobs(scene):
    queries = [scene.query() for _ in range(12)]
    paths = scene.ask("path", queries, mode="exact", output="cells")
    costs = scene.ask("path", queries, output="cost")
    for query, path, cost in zip(queries, paths, costs):
        start, goal = query["from"], {k: v for k, v in query.items() if k != "from"}
        if query.keys() == {"from", "to"}:
            (reach,) = scene.ask("reach", [query])
            expect(reach.get("reachable", False) == ("path" in path), "reach", query, path, reach)
            matrix = scene.job("matrix", sources=[start], targets=[query["to"]])["costs"][0][0]
            expect(matrix == pytest.approx(cost.get("cost")), "matrix", query, cost, matrix)
        mode = scene.random.choice(["fast", "exact"])
        (field,) = scene.ask("field", [goal], mode=mode, format="cost", at=[start])
        has_way = field.get("values", [None])[0] is not None
        expect(has_way == ("path" in path), "field", query, mode, path, field)
        if has_way and scene.in_world:
            (nearest,) = scene.ask("nearest", [{"at": start}])
            start = nearest["cell"]
        if has_way:
            (field,) = scene.ask("field", [goal], mode=mode)
            end = follow(scene, field, place_of(scene, start))
            expect(end, "field does not arrive", query, mode)
            there = scene.position_of(end or (0, 0), (scene.inset,) * 2)
            (rest,) = scene.ask("path", [{**goal, "from": there}], output="smooth")
            left = (
                math.dist(*(scene.in_plane(rest["path"][i]) for i in (0, -1)))
                if "path" in rest
                else 99
            )
            most = (
                scene.size + 4
                if scene.in_world and query.get("within", 0) < 2 * scene.scale
                else HAIR
            )
            expect(
                left < most or "bias" in query or rest.get("cost") == 0,
                "field stops short",
                query,
                mode,
                there,
                rest,
            )


class DiscSeeker(Seeker, Disc):
    def covering(self, cells):
        cells = set(cells)
        return {place for place in self.cost if not cells.isdisjoint(self.covers(place))}


def check_goals_of_a_disc(scene):
    rules = scene.rules
    if "radius" not in rules or scene.point.walls or "threat" in scene.job("info")["areas"]:
        return
    scene = copy.copy(scene)
    scene.in_world, scene.scale, scene.offset = False, 1, (-scene.inset, -scene.inset)
    disc = DiscSeeker(scene.world, "unit")
    changes = [{**rules, "wall_margin": 0}]
    queries = [scene.query() for _ in range(12)]
    queries = [query for query in queries if query.keys().isdisjoint({"away_from", "bias"})]
    for query, result in zip(queries, scene.ask("path", queries, mode="exact", changes=changes)):
        costs = disc.costs([query["from"]]) if query["from"] in disc.cost else {}
        best = min(
            (costs[p] for places in disc.places(query) for p in places if p in costs), default=None
        )
        expect(
            result.get("cost") == pytest.approx(best, rel=1e-4, abs=1e-4),
            "disc's cost",
            query,
            result,
            best,
        )


def check_crowds(scene):
    if scene.grid.is_hex:
        return
    area = scene.random.choice(["hall", "camp"])
    starts = [scene.position() for _ in range(6)]
    paths = scene.ask("path", [{"from": start, "to_area": area} for start in starts])
    units = [{"at": start} for start in starts]
    marchers = scene.job("formation", to_area=area, units=units)["results"]
    for start, path, unit in zip(starts, paths, marchers):
        may_walk = unit["status"] in ("ok", "needs_path", "no_room")
        stands_near = scene.size > 1 and may_walk  # if it has no room at the area
        expect(may_walk == ("path" in path) or stands_near, "formation", area, start, path, unit)
    if scene.rules.get("size", 1) > 1:
        return
    at = [start if scene.in_world else scene.centre(start) for start in starts]
    velocities = [[0, 0]] * len(at)
    zones = [{"rect": [-1e5, -1e5, 2e5, 2e5], "avoid": False}]
    for _ in range(400):
        agents = [{"at": p, "velocity": v, "to_area": area} for p, v in zip(at, velocities)]
        results = scene.job("steer", agents=agents, zones=zones, time_step=0.3)["results"]
        velocities = [result["velocity"] for result in results]
        at = [plus(p, (0.3 * x, 0.3 * y)) for p, (x, y) in zip(at, velocities)]
        if all(result["status"] != "ok" for result in results):
            break
    for start, end, path, agent in zip(starts, at, paths, results):
        has_way = agent["status"] in ("arrived", "at_link", "needs_path")
        expect(
            has_way == ("path" in path) or path["status"] == "start_blocked",
            "steer",
            area,
            start,
            end,
            path,
            agent,
        )


def touches(scene, rect, a, b):
    """Whether a leg between points of a reply meets a rect of `diff`."""
    x, y, width, height = rect
    corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    sides = zip(corners, corners[1:] + corners[:1])
    is_inside = x <= a[0] <= x + width and y <= a[1] <= y + height
    return is_inside or any(distance_between_lines(a, b, *side) == 0 for side in sides)


def check_diff(scene):
    style = scene.random.choice(
        [s for s in scene.styles(scene.options()) if s.get("output") != "cost"]
    )
    if scene.grid.is_hex and not scene.in_world:
        style = {"output": "cells"}
    found = [
        r for r in scene.ask("path", [scene.query() for _ in range(20)], **style) if "path" in r
    ]
    before = scene.check(found, style)
    for _ in range(6):
        cell = scene.mixture.cell()
        near = scene.random.choice([c for c in scene.grid.around(cell) if c != cell])
        effect = scene.random.choice([{"block": True}, {"penalty": 3}, {"stop": True}])
        area = {"do": "area", "cells": [cell], **effect}
        change = scene.random.choice([area, area, {"do": "fence", "edges": [[cell, near]]}])
        changes = [{**change, "name": "new", "coordinates": "cells"}]
        rects = scene.job("diff", since=scene.version, changes=changes)["rects"]
        for result, old, new in zip(found, before, scene.check(found, style, changes=changes)):
            legs = list(zip(result["path"], result["path"][1:] + result["path"][-1:]))
            is_touched = any(touches(scene, rect, *leg) for rect in rects for leg in legs)
            expect(is_touched or old == new, "stale", style, result, change, rects, old, new)


@pytest.mark.parametrize(
    "seeds", [range(first, SEEDS, 2) for first in (0, 1)], ids=["squares", "hexes"]
)
def test_answers_agree(client, seeds):
    for seed in seeds:
        scene = Scene(client, seed)
        for check in (
            check_styles,
            check_other_jobs,
            check_diff,
            check_goals_of_a_disc,
            check_crowds,
        ):
            check(scene)
