"""Every kind of query on simulated worlds, against the plain rules in model.py."""

import math
import os
import random
import struct

import pytest
from model import STEPS, Unit, World, plus
from simulated import GRIDS, Simulation

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 16))


def close(cost):
    return pytest.approx(cost, rel=1e-5, abs=2e-5)


def nearest(cells, distance):
    least = min(map(distance, cells))
    return [cell for cell in cells if distance(cell) == least]


class Trial:
    unit_kind = Unit

    def __init__(self, client, simulation, world, profile, **fields):
        self.client, self.simulation, self.world, self.profile = client, simulation, world, profile
        self.fields = {"world": "w", "profile": profile, **fields}
        self.unit, self.grid, self.random = (
            self.unit_kind(world, profile),
            world.grid,
            simulation.random,
        )
        self.free = list(self.unit.cost)
        self.start = self.free_cell()
        self.costs = self.unit.costs([self.start])

    def free_cell(self):
        cell = self.simulation.cell()
        return cell if cell in self.unit.cost else self.random.choice(self.free)

    def reply(self, op, **fields):
        return self.client.ok({"op": op, **self.fields, **fields})

    def ask(self, op, queries, **fields):
        return self.reply(op, queries=queries, **fields)["results"]

    def goals_of(self, query):
        return query.get("to_any") or [query.get("to") or query["away_from"]]

    def ends_of(self, query, goal):
        if "away_from" in query:
            return {c for c in self.costs if self.grid.distance(c, goal) >= query["distance"]}
        return self.unit.places_within(goal, query["within"]) if "within" in query else {goal}

    def expect(self, query, partial):
        """The status, and the cells where the path may end."""
        goals = self.goals_of(query)
        ends = [c for goal in goals for c in self.ends_of(query, goal) if c in self.costs]
        if ends:
            return "found", ends
        if partial:
            sign = -1 if "away_from" in query else 1
            return "partial", nearest(
                self.costs,
                lambda cell: sign * min(self.grid.distance(cell, goal) for goal in goals),
            )
        may_be_blocked = "away_from" in query or "within" in query
        is_free = any(goal in self.unit.cost for goal in goals)
        return "unreachable" if may_be_blocked or is_free else "goal_blocked", []

    def path_queries(self):
        cell, choice = self.simulation.cell, self.random.choice
        near = [c for c in self.grid.around(self.start, 6) if c in self.world.terrain]
        aims = [{"to": cell()} for _ in range(8)] + [{"to": choice(near)}, {"to": self.start}]
        aims += [{"to": cell(), "within": choice([1, 2.5, 9])} for _ in range(3)]
        aims += [{"to_any": [cell(), cell(), cell()]}, {"to_any": [cell(), cell()], "within": 3}]
        aims += [{"away_from": choice(near), "distance": choice([4, 17.5, 70, 300])} for _ in "ab"]
        return [{"from": self.start, **aim} for aim in aims]

    def check_path(self, query, result, expected, mode, output):
        status, ends = expected
        assert result["status"] == status, query
        if not ends:
            return
        least = min(self.costs[end] for end in ends)
        assert result["cost"] == close(least) or (mode == "fast" and result["cost"] > least), query
        if output == "cost":
            return
        path = [tuple(point) for point in result["path"]]
        assert path[0] == self.start and path[-1] in ends
        assert result["cost"] == close(self.unit.walk(result))
        if status == "found" and "to_any" in query:
            assert path[-1] in self.ends_of(query, query["to_any"][result["goal"]])
        hops = {link["at"] for link in result.get("links", [])}
        legs = [
            None if i in hops else self.grid.along(*leg)
            for i, leg in enumerate(zip(path, path[1:]))
        ]
        assert output != "cells" or all(len(leg) == 1 for leg in legs if leg)
        for i in range(len(legs) - 1 if output == "waypoints" else 0):
            if legs[i] and legs[i + 1]:
                assert self.grid.offset(path[i], legs[i][0]) != self.grid.offset(
                    path[i + 1], legs[i + 1][0]
                )

    def check_paths(self):
        queries = self.path_queries()
        for partial in (False, True):
            expected = [self.expect(query, partial) for query in queries]
            for mode in ("fast", "exact"):
                for output in ("cells", "cost", "waypoints"):
                    results = self.ask("path", queries, mode=mode, output=output, partial=partial)
                    for query, result, outcome in zip(queries, results, expected):
                        self.check_path(query, result, outcome, mode, output)
                    if output == "cost":
                        bounds = [result.get("cost", 0) for result in results]
                assert all(r.get("cost", 0) <= bound + 1e-4 for r, bound in zip(results, bounds))
        for result in self.ask("check", [{"path": result["path"]} for result in results]):
            assert result["valid"]

    def check_budgets(self):
        goal = self.random.choice(list(self.costs))
        for mode, output in [("fast", "cells"), ("fast", "cost"), ("exact", "cells")]:
            for budget in (round(self.costs[goal], 5), max(0, self.costs[goal] - 0.01)):
                query = {"from": self.start, "to": goal}
                result = self.ask("path", [query], mode=mode, output=output, max_cost=budget)[0]
                if budget + 1e-5 >= self.costs[goal]:
                    assert result["cost"] == close(self.costs[goal])
                else:
                    assert result == {"status": "over_budget"}

    def check_turns_and_variety(self):
        goal = self.random.choice(list(self.costs)[:1500])
        queries = [{"from": self.start, "to": goal, "variation": seed} for seed in range(4)]
        plain = self.ask("path", [{"from": self.start, "to": goal}])[0]
        for mode, most in [("exact", self.costs[goal]), ("fast", plain["cost"])]:
            for result in self.ask("path", queries, mode=mode):
                assert (
                    result["cost"] == close(self.unit.walk(result))
                    and result["cost"] <= most + 1e-4
                )
        turn_cost = self.random.choice([0.2, 3])
        least = self.unit.cost_with_turns(self.start, goal, turn_cost)
        queries[0].pop("variation")
        for mode in ("exact", "fast"):
            for result in self.ask("path", queries, mode=mode, output="cells", turn_cost=turn_cost):
                path, hops = result["path"], {link["at"] for link in result.get("links", [])}
                bends = [i for i in range(len(path) - 2) if not hops & {i, i + 1}]
                turns = sum(self.unit.turns(*path[i : i + 3]) for i in bends)
                assert result["cost"] == close(self.unit.walk(result))
                assert (tuple(path[0]), tuple(path[-1])) == (self.start, goal)
                assert mode == "fast" or result["cost"] + turn_cost * turns == close(least)

    def cells_round_cut_corners(self, result):
        legs = zip(result["path"], result["path"][1:])
        sides = [{(a[0], b[1]), (b[0], a[1])} & self.unit.cost.keys() for a, b in legs]
        return [cell for free in sides if len(free) == 1 for cell in free]

    def check_smoothing(self):
        queries = [
            {"from": self.start, "to": c} for c in self.random.choices(list(self.costs), k=5)
        ]
        for radius in (0, 2.5):
            smoothed = self.ask("path", queries, output="smooth", turn_radius=radius)
            for plain, result in zip(self.ask("path", queries, output="cells"), smoothed):
                path, links = result["path"], {k["at"]: k["name"] for k in result.get("links", [])}
                cells = [(math.floor(x), math.floor(y)) for x, y in path]
                assert [[x + 0.5, y + 0.5] for x, y in (plain["path"][0], plain["path"][-1])] == [
                    path[0],
                    path[-1],
                ]
                self.unit.check_clearance(result)
                detours = self.cells_round_cut_corners(plain)
                highest = max(self.unit.cost[tuple(cell)] for cell in plain["path"] + detours)
                total = 0
                for i in range(len(path) - 1):
                    if i in links:
                        total += self.unit.links[links[i], cells[i], cells[i + 1]]
                        continue
                    cost, highest_here = self.unit.line(path[i], path[i + 1])
                    assert highest_here <= highest
                    if self.unit.rules.get("charge") == "enter":
                        cost += (self.unit.cost[cells[i + 1]] - self.unit.cost[cells[i]]) / 2
                    total += cost
                assert result["cost"] == pytest.approx(total, rel=1e-4)
                assert radius or detours or result["cost"] <= plain["cost"] + 1e-4

    def check_margin_closes_no_way(self):
        wary = {**self.unit.rules, "do": "profile", "name": self.profile, "wall_margin": 3}
        changes = self.fields.get("changes", []) + [wary]
        queries = [{"from": self.start, "to": self.free_cell()} for _ in range(6)]
        for mode in ("fast", "exact"):
            for query, result in zip(
                queries, self.ask("path", queries, mode=mode, changes=changes)
            ):
                assert ("path" in result) == (query["to"] in self.costs)
                assert "path" not in result or result["cost"] == close(self.unit.walk(result))
        directions, links = self.field({"to": self.start}, format="direction", changes=changes)
        known = {self.start: 0}
        for cell in self.unit.costs([self.start], inward=True):
            self.follow(cell, directions, links, known)

    def check_reach_and_matrix(self):
        cells = [self.simulation.cell() for _ in range(40)]
        into = self.unit.costs([self.start], inward=True)
        pairs = [{"from": self.start, "to": c} for c in cells] + [
            {"from": c, "to": self.start} for c in cells
        ]
        truth = [self.costs.get(c) for c in cells] + [into.get(c) for c in cells]
        assert [r["reachable"] for r in self.ask("reach", pairs)] == [t is not None for t in truth]
        for mode in ("fast", "exact"):
            wanted = [
                result.get("cost") for result in self.ask("path", pairs, mode=mode, output="cost")
            ]
            assert mode == "fast" or wanted == close(truth)
            for count in (2, 40):
                out = self.reply("matrix", mode=mode, sources=[self.start], targets=cells[:count])
                back = self.reply("matrix", mode=mode, sources=cells[:count], targets=[self.start])
                assert out["costs"][0] == close(wanted[:count])
                assert [row[0] for row in back["costs"]] == close(wanted[40 : 40 + count])

    def field(self, query, **fields):
        """Each cell's value, and the links by their entries. Samples must agree with it."""
        result = self.ask("field", [query], **fields)[0]
        values = self.client.redis.get(result["key"])
        if fields["format"] == "cost":
            values = struct.unpack(f"<{len(values) // 4}f", values)
        values = dict(zip(self.world.cells, values))
        links = {
            tuple(link["at"]): (link["name"], tuple(link["to"])) for link in result.get("links", [])
        }
        at = [*links, *self.goals_of(query), *(self.simulation.cell() for _ in range(30))]
        sampled = self.ask("field", [query], at=at, **fields)[0]
        assert sampled["values"] == close(
            [None if values[c] == math.inf else values[c] for c in at]
        )
        assert sampled.get("links") == result.get("links")
        return values, links

    def follow(self, cell, directions, links, known):
        steps = []
        while cell not in known:
            if directions[cell] == 9:
                name, there = links[cell]
                steps.append((cell, self.unit.links[name, cell, there]))
            else:
                there = plus(cell, STEPS[directions[cell]])
                steps.append((cell, self.unit.steps[cell][there]))
            assert len(steps) <= len(directions), "the field circles"
            cell = there
        for before, cost in reversed(steps):
            known[before] = known[cell] + cost
            cell = before
        return known[cell]

    def check_field(self):
        query = self.random.choice(
            [{"to": self.start}] * 3
            + [{"to": self.start, "within": 2}, {"to_any": [self.start, self.simulation.cell()]}]
        )
        goals = {
            c
            for goal in self.goals_of(query)
            for c in self.ends_of(query, goal)
            if c in self.unit.cost
        }
        truth = self.unit.costs(goals, inward=True)
        for mode in ("fast", "exact"):
            directions, links = self.field(query, mode=mode, format="direction")
            costs, _ = self.field(query, mode=mode, format="cost")
            assert {cell for cell, way in directions.items() if way != 255} == truth.keys()
            assert {cell for cell, cost in costs.items() if cost != math.inf} == truth.keys()
            assert {cell for cell, way in directions.items() if way == 8} == goals
            known = dict.fromkeys(goals, 0)
            for cell, least in truth.items():
                followed = self.follow(cell, directions, links, known)
                assert followed <= costs[cell] * (1 + 1e-5) + 1e-4
                assert mode == "fast" or costs[cell] <= least * (1 + 1e-5) + 1e-4
        self.check_headings(query, goals, truth)

    def check_headings(self, query, goals, truth):
        headings, links = self.field(query, format="heading")
        assert {cell for cell, way in headings.items() if way != 255} == truth.keys()
        assert {cell for cell, way in headings.items() if way == 254} == goals
        directions = {}
        for cell in truth.keys() - goals:
            directions[cell] = (
                9 if headings[cell] == 253 else self.step_nearest(cell, headings[cell])
            )
        known = dict.fromkeys(goals, 0)
        for cell in truth:
            self.follow(cell, directions, links, known)

    def step_nearest(self, cell, heading):
        if not self.grid.is_hex:
            return (heading + 14) // 30 % 8
        side = (heading + (0 if self.grid.name.endswith("q") else 20)) // 40 % 6
        wanted = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)][side]
        return [self.grid.offset(cell, plus(cell, step)) for step in STEPS].index(wanted)

    def check_partial_field(self):
        goal = self.simulation.cell()
        directions, links = self.field({"to": goal}, format="direction", partial=True)
        assert {cell for cell, way in directions.items() if way != 255} == self.unit.cost.keys()
        ends = nearest(self.costs, lambda cell: self.grid.distance(cell, goal))
        assert {cell for cell in ends if directions[cell] == 8} == set(ends)
        known = {cell: 0 for cell, way in directions.items() if way == 8}
        self.follow(self.start, directions, links, known)

    def check_range(self):
        budget = self.random.choice([0, 7, 30])
        result = self.ask("range", [{"from": self.start, "max_cost": budget}])[0]
        truth = self.unit.costs([self.start], stops=self.unit.zone)
        cells = [(x, y) for x, y, _ in result["cells"]]
        assert {c: r[2] for c, r in zip(cells, result["cells"])} == close(
            {cell: cost for cell, cost in truth.items() if cost <= budget + 1e-6}
        )
        assert result["cells"] == sorted(result["cells"], key=lambda row: row[::-1])
        for cell, index in zip(cells, result["previous"]):
            assert (index == -1) == (cell == self.start)
            if index >= 0:
                before = cells[index]
                assert before == self.start or before not in self.unit.zone
                assert truth[before] + self.unit.edges[before][cell] == close(truth[cell])

    def check_spots(self):
        for at in (self.simulation.cell(), self.simulation.cell()):
            queries = [{"at": at}, {"at": at, "reachable_from": self.start}]
            wanted = [
                nearest(c, lambda c: self.grid.distance(c, at)) for c in (self.free, self.costs)
            ]
            wanted = [list(min(cells, key=lambda cell: cell[::-1])) for cells in wanted]
            assert [result["cell"] for result in self.ask("nearest", queries)] == wanted
            escaped = self.ask("path", [{"from": at, "to": at}], escape=True, partial=True)[0]
            exits = self.unit.exits(at)
            assert tuple(escaped["path"][0]) in exits if exits else "path" not in escaped
        queries = [{"from": self.start, "radius": 2, "seed": seed} for seed in range(400)]
        drawn = {tuple(result["cell"]) for result in self.ask("random", queries)}
        assert drawn == self.costs.keys() & self.grid.disc(self.start, 2)
        queries = [{"from": self.start, "radius": 900, "seed": seed} for seed in range(9)]
        assert all(tuple(result["cell"]) in self.costs for result in self.ask("random", queries))

    def check_lines(self):
        ends = [c for c in self.grid.around(self.start, 4) if c in self.unit.cost]
        ends = self.random.sample(ends, min(len(ends), 25)) + [self.free_cell()]
        for end, result in zip(
            ends, self.ask("sight", [{"from": self.start, "to": c} for c in ends])
        ):
            hits = self.unit.sight(self.start, end)
            assert result["clear"] == (not hits), end
            assert result["clear"] or tuple(result["hit"]) in hits
        paths = [{"path": [self.start, self.start, end]} for end in ends if end != self.start]
        for query, result in zip(paths, self.ask("check", paths)):
            end = query["path"][-1]
            cells = self.grid.along(self.start, end) or [None]
            steps = zip([self.start, *cells], cells)
            is_valid = end in self.unit.edges[self.start] or all(
                b in self.unit.steps[a] for a, b in steps
            )
            assert result.get("broken_at") == (None if is_valid else 1)

    def check_courtyards(self):
        shut = self.unit_kind(self.world, self.profile, gates_shut=True)
        reply = self.reply("regions", at=self.world.cells)
        yard_of = {c: yard for c, yard in zip(self.world.cells, reply["at"]) if yard is not None}
        assert yard_of.keys() == shut.cost.keys()
        sizes = [yard["size"] for yard in reply["regions"]]
        assert sum(sizes) == len(yard_of)
        for yard in self.random.sample(reply["regions"], min(2, len(sizes))):
            cell = tuple(yard["cell"])
            own = shut.costs([cell]).keys() & shut.costs([cell], inward=True).keys()
            assert (
                own == {c for c in yard_of if yard_of[c] == yard["id"]} and len(own) == yard["size"]
            )
            now = self.unit.costs([cell]).keys() & self.unit.costs([cell], inward=True).keys()
            for other in reply["regions"]:
                assert (other["group"] == yard["group"]) == (tuple(other["cell"]) in now)
        gates = {name: area for name, area in self.world.features.items() if area.get("gate")}
        assert {g["name"]: g["open"] for g in reply["gates"]} == {
            n: not self.unit.acts(a) for n, a in gates.items()
        }
        for gate in reply["gates"]:
            cells = self.world.shape(gates[gate["name"]]) & self.unit.cost.keys()
            beside = {yard_of.get(there) for cell in cells for there in self.unit.edges[cell]}
            assert beside - {None} <= set(gate["between"])

    def check_all(self):
        self.check_paths()
        self.check_budgets()
        self.check_turns_and_variety()
        self.check_margin_closes_no_way()
        if not self.grid.is_hex:
            self.check_smoothing()
        self.check_reach_and_matrix()
        self.check_field()
        self.check_partial_field()
        self.check_range()
        self.check_spots()
        self.check_lines()
        self.check_courtyards()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_queries_agree_with_the_plain_rules(client, seed):
    simulation = Simulation(random.Random(seed), GRIDS[seed % len(GRIDS)])
    body, data = simulation.create()
    client.ok(body, data)
    world = World(body, data)
    for profile in ("default", "unit"):  # so that the views below are updated, not built anew
        query = {"from": world.origin, "to": world.origin}
        client.ok({"op": "path", "world": "w", "profile": profile, "queries": [query]})
    changes = [simulation.change() for _ in range(8)]
    world.apply(changes)
    what_if = {"changes": changes} if seed % 3 == 0 else {}
    if not what_if:
        client.ok({"op": "world.edit", "world": "w", "changes": changes})
    profile = "unit" if seed % 5 and Unit(world, "unit").cost else "default"
    Trial(client, simulation, world, profile, **what_if).check_all()
