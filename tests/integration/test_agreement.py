"""No two jobs contradict each other, or the plain rules, on small and crowded simulated worlds."""

import itertools
import math
import os
import random

import pytest
from marching import track
from model import Grid, Unit, World, plus
from plane_model import Plane

ROUNDS = int(os.environ.get("PATHYARD_SEEDS", 16)) // 16 or 1
RULES = [("square", rule) for rule in ("clear", "corner", "always", "never")] + [
    (grid, None) for grid in ("odd-r", "even-q")
]
WIDTH, HEIGHT = 38, 14


def simulate(chance, grid, diagonal, size, features):
    """The body and the data of a world.create. A wall across it has only a diagonal gap."""
    origin = chance.choice([(0, 0), (-7, 3)])
    cells = World.rect(*origin, WIDTH, HEIGHT)
    share = chance.choice([0.1, 0.35]) / size**3
    costs = [1, 1, 1, 4] if features and chance.random() < 0.5 else [1]
    terrain = {cell: chance.choice(costs) * (chance.random() > share) for cell in cells}
    x, y = plus(origin, (chance.randint(8, 20), chance.randint(4, 7)))
    for cell in World.rect(x, y - 20, 1, 20) + World.rect(x + size, y + size - 1, 1, 20):
        if cell in terrain:
            terrain[cell] = 0
    changes = [{"do": "profile", "name": "default", "size": size}]
    changes[0].update({"diagonal": diagonal} if diagonal else {})
    for number in range(4 if "fences" in features else 0):
        inside = set(World.rect(*chance.choice(cells), chance.randint(1, 9), chance.randint(1, 9)))
        edges = [(a, b) for a in sorted(inside) for b in Grid(grid).around(a) if b not in inside]
        edges = edges[: chance.choice([1, 5, 200])]
        changes.append({"do": "fence", "name": f"fence-{number}", "edges": edges})
    for number in range(3 if "links" in features else 0):
        ends = {"from": chance.choice(cells), "to": chance.choice(cells), "cost": 2}
        changes.append({"do": "link", "name": f"link-{number}", **ends, "both_ways": number == 0})
    body = {"op": "world.create", "world": "w", "replace": True, "grid": grid, "origin": origin}
    return {**body, "width": WIDTH, "height": HEIGHT, "changes": changes}, bytes(terrain.values())


class Trial:
    def __init__(self, client, chance, world, is_plain):
        self.client, self.chance, self.world, self.is_plain = client, chance, world, is_plain
        self.unit, self.grid = Unit(world, "default"), world.grid
        self.goal, *self.starts = chance.sample(list(self.unit.cost), 13)
        self.pairs = [{"from": start, "to": self.goal} for start in self.starts]
        self.costs = self.unit.costs([self.goal], inward=True)
        self.reaches = [start in self.costs for start in self.starts]

    def reply(self, op, **fields):
        return self.client.ok({"op": op, "world": "w", **fields})

    def ask(self, op, queries, **fields):
        return self.reply(op, queries=queries, **fields)["results"]

    def styles(self):
        for mode, output in itertools.product(["fast", "exact"], ["waypoints", "cells", "cost"]):
            yield {"mode": mode, "output": output}
        for mode, radius in itertools.product(["fast", "exact"], [0, 2] * (not self.grid.is_hex)):
            yield {"mode": mode, "output": "smooth", "turn_radius": radius}
        for output in ["waypoints", "cost", "smooth"] * (self.is_plain and not self.grid.is_hex):
            yield {"mode": "any_angle", "output": output}

    def check_paths(self):
        assert [result["reachable"] for result in self.ask("reach", self.pairs)] == self.reaches
        statuses = ["found" if reaches else "unreachable" for reaches in self.reaches]
        for style in self.styles():
            results = self.ask("path", self.pairs, **style)
            assert [result["status"] for result in results] == statuses, style
            for start, result in itertools.compress(zip(self.starts, results), self.reaches):
                if style["mode"] == "any_angle":
                    assert math.dist(start, self.goal) - 1e-4 < result["cost"]
                    assert result["cost"] < self.costs[start] + 1e-4
                elif style["output"] == "smooth":
                    self.unit.check_clearance(result)
                elif style["output"] != "cost":
                    checked = self.ask("check", [{"path": result["path"]}])[0]
                    assert checked["cost"] == pytest.approx(result["cost"], abs=1e-3)

    def check_fields_and_matrices(self):
        truth = pytest.approx([self.costs.get(start) for start in self.starts], rel=1e-5)
        for mode in ("fast", "exact"):
            matrix = self.reply("matrix", mode=mode, sources=self.starts, targets=[self.goal])
            values = {"matrix": [row[0] for row in matrix["costs"]]}
            for format in ("cost", "direction", "heading"):
                fields = {"mode": mode, "format": format, "at": self.starts}
                values[format] = self.ask("field", [{"to": self.goal}], **fields)[0]["values"]
            for kind, found in values.items():
                is_cost = kind in ("matrix", "cost")
                assert [value != (None if is_cost else 255) for value in found] == self.reaches
                assert mode == "fast" or not is_cost or found == truth

    def check_cells(self):
        regions = self.reply("regions", at=[self.goal, *self.starts])
        own, *groups = (regions["regions"][number]["group"] for number in regions["at"])
        back = self.unit.costs([self.goal])
        assert [group == own for group in groups] == [
            start in self.costs and start in back for start in self.starts
        ]
        ranges = self.ask("range", [{"from": start, "max_cost": 9999} for start in self.starts])
        nearest = self.ask("nearest", [{"at": self.goal, "reachable_from": s} for s in self.starts])
        drawn = self.ask("random", [{"from": start} for start in self.starts])
        for reaches, *results in zip(self.reaches, ranges, nearest, drawn):
            cells = {(x, y) for x, y, _ in results[0]["cells"]}
            assert (self.goal in cells) == (tuple(results[1]["cell"]) == self.goal) == reaches
            assert {tuple(result["cell"]) for result in results[1:]} <= cells

    def check_escapes(self):
        blocked = [cell for cell in self.world.cells if cell not in self.unit.cost]
        by_fences = [c for c in blocked if not self.unit.by_fence.isdisjoint(self.unit.covers(c))]
        starts = self.chance.sample(blocked, 6) + by_fences[:: len(by_fences) // 6 + 1]
        queries = [{"from": start, "to": self.goal} for start in starts]
        all_exits = [self.unit.exits(start) for start in starts]
        for style in self.styles():
            for exits, result in zip(all_exits, self.ask("path", queries, escape=True, **style)):
                costs = [self.costs[cell] for cell in exits if cell in self.costs]
                wanted = "found" if costs else "unreachable" if exits else "start_blocked"
                assert result["status"] == wanted
                if costs and style == {"mode": "exact", "output": "cells"}:
                    assert tuple(result["path"][0]) in exits
                    assert len(costs) > 8 or result["cost"] == pytest.approx(min(costs), abs=1e-3)

    def check_sight(self):
        ends = self.chance.sample(self.world.cells, 12) + self.starts
        results = self.ask("sight", [{"from": self.goal, "to": end} for end in ends])
        for end, result in zip(ends, results):
            assert result["clear"] == (not self.unit.sight(self.goal, end))

    def check_formation(self):
        size = self.unit.size
        middle = plus(self.goal, ((size - 1) // 2,) * 2)
        reply = self.reply("formation", units=[{"at": at} for at in self.starts], to=middle)
        for start, reaches, orders in zip(self.starts, self.reaches, reply["results"]):
            assert orders["status"] in ("ok", "no_room", "needs_path", "unreachable")
            assert not reaches or orders["status"] != "unreachable"
            assert reaches or size > 1 or orders["status"] == "unreachable"
            if orders["status"] == "ok":
                assert tuple(orders["slot"]) in self.unit.costs([start])
                for a, b in itertools.pairwise(track(reply, orders)):
                    assert self.unit.has_room_along(a[1:], b[1:])

    def check_steering(self):
        centre = Plane(self.grid, ()).centre
        agents = [{"at": centre(start), "to": centre(self.goal)} for start in self.starts]
        routed = {"ok", "at_link"}
        if self.unit.rules.get("diagonal") == "always":
            routed.add("needs_path")
        for reaches, result in zip(self.reaches, self.reply("steer", agents=agents)["results"]):
            assert result["status"] in (routed if reaches else {"unreachable"})

    def check_all(self):
        self.check_paths()
        self.check_fields_and_matrices()
        self.check_cells()
        self.check_escapes()
        self.check_sight()
        if not self.grid.is_hex:
            self.check_formation()
        if self.unit.size == 1:
            self.check_steering()


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("grid, diagonal", RULES)
def test_jobs_agree(client, grid, diagonal, size):
    chance = random.Random(f"{grid} {diagonal} {size}")
    for features in [(), (), ("fences",), ("fences", "links")] * ROUNDS:
        body, data = simulate(chance, grid, diagonal, size, features)
        client.ok(body, data)
        Trial(client, chance, World(body, data), is_plain=not features).check_all()


def test_a_way_that_only_a_path_can_take_is_not_called_unreachable(client):
    slim = {"do": "profile", "name": "default", "diagonal": "always"}
    walls = {"do": "paint", "cells": [[1, 0], [0, 1]], "terrain": 0}
    client.create("w", 2, 2, changes=[walls, slim])
    steer = {"op": "steer", "agents": [{"at": [0.5, 0.5], "to": [1.5, 1.5]}]}
    for job in steer, {"op": "formation", "units": [{"at": [0, 0]}], "to": [1, 1]}:
        assert client.ok({**job, "world": "w"})["results"][0]["status"] == "needs_path"


def test_answers_do_not_depend_on_which_similar_world_was_used_first(
    server, worker, client, start_worker
):
    def features(name="a", origin=(0, 0), profile="default", rect=(4, 0, 1, 6), **gate):
        link = {"from": plus(origin, (0, 0)), "to": plus(origin, (8, 0)), "cost": 1}
        area = {"rect": [*plus(origin, rect[:2]), *rect[2:]], "block": True, **gate}
        changes = [{"do": "link", "name": f"link-{name}", **link}]
        changes.append({"do": "area", "name": f"area-{name}", **area})
        changes.append({"do": "profile", "name": profile, "diagonal": "corner"})
        return {"origin": origin, "changes": changes}

    def answers(world, origin):
        pair = {"from": plus(origin, (1, 1)), "to": plus(origin, (8, 5))}
        agents = [{"at": plus(origin, (3.5, 1.5)), "to": plus(origin, (8.5, 5.5))}]
        zones = [{"area": "area-a", "radius_scale": 0.5}]
        jobs = [{"op": "path", "queries": [pair]}, {"op": "regions"}, {"op": "info"}]
        jobs.append({"op": "path", "queries": [pair], "profile": "other"})
        jobs.append({"op": "field", "queries": [{"to": pair["to"]}], "at": [pair["from"]]})
        jobs.append({"op": "steer", "agents": agents, "zones": zones})
        replies = [client.ask({**job, "world": world}) for job in jobs]
        return [{**reply, "id": None, "cache_hits": None} for reply in replies]

    off = {"do": "switch", "name": "area-a", "active": False}
    worlds = [features(), features("b"), features(origin=(5, -3)), features(profile="other")]
    worlds += [features(gate=True), features(rect=(50, 0, 1, 1)), features(rect=(50, 0, 1, 1))]
    worlds[-1]["changes"][1].update(name="area-b", gate=True)
    worlds.append({**features(), "changes": [*features()["changes"], off]})
    for number, fields in enumerate(worlds):
        client.create(f"w{number}", 9, 6, **fields)
    numbers = range(len(worlds))
    forwards = {n: answers(f"w{n}", worlds[n]["origin"]) for n in numbers}
    worker.stop()
    start_worker(server.url)
    assert {n: answers(f"w{n}", worlds[n]["origin"]) for n in reversed(numbers)} == forwards
