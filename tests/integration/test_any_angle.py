"""Any-angle paths among fences and ramps are shortest, by a visibility graph that is found by
trying every line. The worlds are simulated, and small enough for that."""

import heapq
import math
import os
import random

import pytest
from floor_model import FloorUnit, FloorWorld
from floor_plane_model import FloorPlane

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 40))
CORNERS = [(1, 1), (-1, 1), (-1, -1), (1, -1)]
INSET = 0.5 - 1e-5, 0.5 - 1e-5 * math.sqrt(2)  # unequal, so that no line passes through a vertex


def simulate(seed):
    """A few cells, on a corner of four tiles in one world of three."""
    rng = random.Random(seed)
    floors, first, side = rng.choice([1, 2, 2, 3]), rng.choice([0, 0, 28]), rng.randint(4, 8)
    box = [(x, y) for x in range(first, first + side) for y in range(first, first + side)]
    walls = rng.choice([0, 0.1, 0.25])
    changes = [
        {
            "do": "paint",
            "cells": [list(c) for c in box if rng.random() >= walls],
            "terrain": 1,
            "floor": floor,
        }
        for floor in range(floors)
    ]
    changes.append(
        {
            "do": "profile",
            "name": "default",
            "diagonal": rng.choice(["clear", "always"]),
            "size": rng.choice([1, 1, 1, 2]),
        }
    )
    sides = set()
    for number in range(rng.randint(1, 3 * floors)):
        (x, y), (dx, dy) = rng.choice(box), rng.choice([(0, 1), (1, 0)])
        one, other = rng.randrange(floors), rng.randrange(floors)
        line = [(x + i * dy, y + i * dx) for i in range(rng.randint(1, 4))]
        edges = [((*a, one), (a[0] + dx, a[1] + dy, other)) for a in line]
        taken = {(a, b[:2]) for edge in edges for a, b in (edge, edge[::-1])}
        change = {"name": f"n{number}"}
        if one == other:
            changes.append(
                {"do": "fence", **change, "floor": one, "edges": [[a[:2], b[:2]] for a, b in edges]}
            )
        elif not taken & sides:
            sides |= taken
            changes.append({"do": "ramp", **change, "edges": edges})
    size = {"width": first + side, "height": first + side, "floors": floors, "fill": 0}
    return rng, {"op": "world.create", "world": "w", **size, "changes": changes}


class Visibility:
    """A node is a place and a point in it."""

    def __init__(self, unit):
        self.unit = unit
        self.corners = [
            self.corner(p, c) for p in unit.cost for c in CORNERS if self.bends_at(p, c)
        ]
        self.edges = {}

    def step(self, place, dx, dy):
        position = (place[0] + dx, place[1] + dy)
        return next((p for p in self.unit.steps[place] if p[:2] == position), None)

    def bends_at(self, place, corner):
        sides = [self.step(place, corner[0], 0), self.step(place, 0, corner[1])]
        return all(sides) != bool(self.step(place, *corner))

    @staticmethod
    def corner(place, corner):
        return place, tuple(c + 0.5 + s * i for c, s, i in zip(place, corner, INSET)), corner

    def end_of(self, place, a, b):
        """Where a line from a place ends, or None."""
        crossings = []
        for axis in (0, 1):
            low, high = sorted((a[axis], b[axis]))
            sign = 1 if b[axis] > a[axis] else -1
            for border in range(math.floor(low) + 1, math.ceil(high)):
                step = (0, sign) if axis else (sign, 0)
                crossings.append(((border - a[axis]) / (b[axis] - a[axis]), step))
        for _, step in sorted(crossings):
            place = place and self.step(place, *step)
        return place

    def sees(self, one, other):
        is_pinch = (
            one[2]
            and other[2] == (-one[2][0], -one[2][1])
            and self.step(one[0], *one[2]) == other[0]
        )
        return is_pinch or self.end_of(one[0], one[1], other[1]) == other[0]

    def lengths(self, start, goals):
        def centre(place):
            return place, (place[0] + 0.5, place[1] + 0.5), None

        nodes, found = self.corners + list(map(centre, goals)), {}
        queue = [(0, -1, centre(start))]
        while queue:
            length, _, node = heapq.heappop(queue)
            if found.setdefault(node, length) < length or (length and not node[2]):
                continue
            for number, other in enumerate(nodes):
                if other not in found and self.sees(node, other):
                    heapq.heappush(queue, (length + math.dist(node[1], other[1]), number, other))
        return [found.get(centre(goal)) for goal in goals]


def check_world(client, seed):
    rng, body = simulate(seed)
    client.ok({**body, "replace": True})
    unit = FloorUnit(FloorWorld(body))
    places = sorted(unit.cost)
    if not places:
        return 0
    start, goals = rng.choice(places), rng.sample(places, min(30, len(places)))
    job = {"world": "w", "mode": "any_angle"}
    queries = [{"from": list(start), "to": list(goal)} for goal in goals]
    results = client.ok({"op": "path", **job, "queries": queries})["results"]
    for goal, result, length in zip(goals, results, Visibility(unit).lengths(start, goals)):
        assert result["status"] == ("unreachable" if length is None else "found"), (seed, goal)
        if length is not None:
            assert result["cost"] == pytest.approx(length, abs=0.003 * len(result["path"])), (
                seed,
                result,
            )
            points = [(*point, 0)[:3] for point in result["path"]]
            assert FloorPlane(unit).follow_point(points) == pytest.approx(result["cost"], abs=1e-3)
            check = client.ok({"op": "check", **job, "queries": [{"path": result["path"]}]})
            assert check["results"][0].get("valid"), (seed, result)
    return sum(len(result.get("path", [])) > 2 for result in results)


def test_any_angle_paths_are_shortest(client):
    bent = sum(check_world(client, seed) for seed in [*range(SEEDS), 235])
    assert bent > 3 * SEEDS
