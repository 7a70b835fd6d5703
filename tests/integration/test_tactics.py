"""Breaching, moves of one turn and fleeing, against the plain rules in tactics_model.py."""

import math
import os
import random

import pytest
from model import STEPS, Unit, World, distance_to_line, plus
from simulated import GRIDS, Simulation
from tactics_model import Tactician
from test_rules import Trial, close, nearest

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 4))


class Battlefield(Simulation):
    def __init__(self, random, grid):
        super().__init__(random, grid)
        self.width, self.height = random.choice([(66, 20), (19, 65), (35, 34), (330, 6)])

    def area(self):
        area, choice = super().area(), self.random.choice
        if self.random.random() < 0.35:
            zone = {"circle": [*self.cell(), choice([1, 1.5, 3])]}
            return {"do": "area", "stop": True, **choice([zone, zone, self.shape()])}
        if area.get("block") and self.random.random() < 0.7:
            area["breach_cost"] = 0 if self.is_even else choice([0, 2, 30, 10000])
            area.update(choice([{}, {}, {"cost": 1}]))
        return area

    def profile(self, name):
        return {**super().profile(name), "breach": self.random.random() < 0.7}


class Skirmish(Trial):
    def __init__(self, client, simulation, world, profile, **fields):
        super().__init__(client, simulation, world, profile, **fields)
        self.unit = Tactician(world, profile)
        self.free = list(self.unit.cost)

    def move_to(self, start):
        self.start, self.costs = start, self.unit.costs([start])

    def near(self, radius):
        around = self.grid.around(self.start, radius)
        return self.random.choice([cell for cell in around if cell in self.world.terrain])

    def zone_cell(self):
        return self.random.choice(sorted(self.unit.zone) or self.free)

    def threats(self):
        crowd = [self.near(self.random.choice([1, 2])) for _ in range(self.random.choice([1, 14]))]
        return crowd + [self.simulation.cell() for _ in range(self.random.choice([0, 0, 3]))]

    def aims(self):
        cell, choice = self.simulation.cell, self.random.choice
        aims = [{"to": goal} for goal in (cell(), cell(), self.zone_cell(), self.near(2))]
        aims += [{"to": goal, "within": choice([1, 4])} for goal in (cell(), self.zone_cell())]
        ends = [self.zone_cell(), self.near(2), self.near(3), self.near(5), cell()]
        aims += [{"to_any": ends}, {"to_any": ends, "bias": [choice([0, 5, 90]) for _ in ends]}]
        for distance in (1.5, 4, 12.5, choice([40, 270])):
            aims.append({"away_from": self.threats(), "distance": distance})
        return aims

    def best_ends(self, query, one_turn, partial):
        """The status, and for each place where the path may end, its way and its bias."""
        threats = query.get("away_from", [])
        stops = self.unit.zone if one_turn else ()
        ways = self.unit.ways(self.start, stops, self.unit.places_on(threats))
        goals, ends = threats or self.goals_of(query), {}
        if threats:
            ends = {c: 0 for c in ways if self.unit.clearance(c, threats) >= query["distance"]}
        for goal, bias in [] if threats else zip(goals, query.get("bias", [0] * len(goals))):
            for end in self.ends_of(query, goal) & ways.keys():
                ends[end] = min(bias, ends.get(end, bias))
        if ends or not partial:
            return "found" if ends else None, {end: (*ways[end], ends[end]) for end in ends}
        sign = -1 if threats else 1
        ends = nearest(ways, lambda cell: sign * self.unit.clearance(cell, goals))
        return "partial", {end: (*ways[end], 0) for end in ends}

    def places_of(self, result, output):
        """Each place that the path is on, in order. A line is sampled."""
        path, hops = result["path"], {link["at"] for link in result.get("links", [])}
        if output == "smooth":
            points = [path[0]]
            for index, (a, b) in enumerate(zip(path, path[1:])):
                count = 0 if index in hops else int(math.dist(a, b) * 7) + 1
                for share in ((i + 0.38197) / count for i in range(count)):
                    points.append([p + (q - p) * share for p, q in zip(a, b)])
                points += [b] * (index in hops or index + 2 == len(path))
            places = [cell for cell in map(self.cell_under, points) if cell]
            return [b for a, b in zip([None, *places], places) if a != b]
        places = [tuple(path[0])]
        for index, end in enumerate(map(tuple, path[1:])):
            places += [end] if index in hops else self.grid.along(places[-1], end)
        return places

    def cell_under(self, point):
        """None on an edge between hexes, along which a line may run."""
        if not self.grid.is_hex:
            return math.floor(point[0]), math.floor(point[1])
        height = math.sqrt(3) / 2

        def centre(cell):
            q, r = self.grid.axial(cell)
            return (q + r / 2, r * height) if by_rows else (q * height, r + q / 2)

        by_rows = self.grid.name.endswith("r")
        x, y = (point[0], point[1] / height) if by_rows else (point[0] / height, point[1])
        around = self.grid.around((round(x), round(y)))
        first, second = sorted((math.dist(centre(cell), point), cell) for cell in around)[:2]
        return first[1] if second[0] - first[0] > 1e-3 else None

    def check_result(self, query, result, expected, fields):
        status, ends = expected
        assert result["status"] in ([status] if status else ["unreachable", "goal_blocked"])
        if not status:
            return
        places = self.places_of(result, fields["output"])
        assert places[0] == self.start and places[-1] in ends
        assert not fields["one_turn"] or self.unit.zone.isdisjoint(places[1:-1])
        passed, least = min((passed, cost + bias) for passed, cost, bias in ends.values())
        crossed = self.unit.places_on(query.get("away_from", [])).intersection(places[1:-1])
        breaches = self.unit.breaches(places)
        if fields["output"] == "smooth":
            assert len(crossed) <= passed
            names = [breach["name"] for breach in result.get("breaches", [])]
            assert {breach["name"] for breach in breaches} <= set(names) <= self.unit.walls.keys()
            return
        assert len(crossed) == passed and result.get("breaches", []) == breaches
        assert result["cost"] == close(self.unit.walk(result))
        if fields["mode"] == "exact" and not fields.get("turn_cost"):
            assert result["cost"] + ends[places[-1]][2] == close(least)

    def check_tactical_paths(self, one_turn, partial):
        queries = [{"from": self.start, **aim} for aim in self.aims()]
        expected = [self.best_ends(query, one_turn, partial) for query in queries]
        styles = [{"turn_cost": 0.5}, {"variation": 3}, {"output": "smooth", "turn_radius": 2}]
        for mode in ("fast", "exact"):
            for style in ({"output": "smooth"}, self.random.choice(styles), {}):
                fields = {"mode": mode, "output": "waypoints", "one_turn": one_turn, **style}
                results = self.ask("path", queries, partial=partial, **fields)
                for query, result, outcome in zip(queries, results, expected):
                    try:
                        self.check_result(query, result, outcome, fields)
                    except AssertionError as error:
                        raise AssertionError(query, fields, partial, result) from error
                paths = [{"path": result["path"]} for result in results if "path" in result]
                checked = self.ask("check", paths, one_turn=one_turn)
                for path, result in zip(paths, checked):
                    assert result["valid"], (result, self.unit.rules, fields, path)
            costs = self.ask("path", queries, partial=partial, **{**fields, "output": "cost"})
            for cost, result in zip(costs, results):
                assert cost.get("breaches") == result.get("breaches")
                assert cost.get("cost", 0) >= result.get("cost", 0) - 1e-4

    def check_budgets_of_one_turn(self):
        ways = self.unit.ways(self.start, self.unit.zone)
        goal = self.random.choice(sorted(ways))
        queries, cost = [{"from": self.start, "to": goal}], ways[goal][1]
        for mode in ("fast", "exact"):
            fields = {"mode": mode, "one_turn": True}
            assert self.ask("path", queries, max_cost=cost, **fields)[0]["cost"] == close(cost)
            if cost > 0.01:
                result = self.ask("path", queries, max_cost=cost - 0.01, **fields)[0]
                assert result == {"status": "over_budget"}

    def check_areas_and_sight_in_one_turn(self):
        """A field says which places meet each goal."""
        ways = self.unit.ways(self.start, self.unit.zone)
        areas = sorted(name for name, area in self.world.features.items() if area["do"] == "area")
        aims = [{"to_area": name} for name in areas[:3]]
        for aim in [*aims, {"to": self.zone_cell(), "within": 6, "sight": True}]:
            met = self.ask("field", [aim], at=list(ways))[0].get("values", [])
            ends = {cell: (*ways[cell], 0) for cell, way in zip(ways, met) if way == 8}
            for mode in ("fast", "exact"):
                fields = {"mode": mode, "output": "cells", "one_turn": True}
                result = self.ask("path", [{"from": self.start, **aim}], **fields)[0]
                assert ("path" in result) == bool(ends)
                if ends:
                    self.check_result(aim, result, ("found", ends), fields)

    def check_margin_opens_no_zone(self):
        wary = {**self.unit.rules, "do": "profile", "name": self.profile, "wall_margin": 2}
        changes = self.fields.get("changes", []) + [wary]
        queries = [{"from": self.start, **aim} for aim in self.aims()]
        fields = {"mode": "fast", "output": "cells", "one_turn": True}
        for query, result in zip(queries, self.ask("path", queries, changes=changes, **fields)):
            self.check_result(query, result, self.best_ends(query, True, False), fields)

    def check_paths_that_ignore_zones(self):
        queries = [{"from": self.start, "to": c} for c in self.random.choices([*self.costs], k=9)]
        results = self.ask("path", queries, output="cells")
        paths = [{"path": result["path"]} for result in results]
        for result, checked in zip(results, self.ask("check", paths, one_turn=True)):
            inner = range(1, len(result["path"]) - 1)
            first = next((i for i in inner if tuple(result["path"][i]) in self.unit.zone), None)
            assert checked.get("broken_at") == first

    def goals_of(self, query):
        return query.get("away_from") or super().goals_of(query)

    def check_flee_field(self, partial):
        query = {"away_from": self.threats(), "distance": self.random.choice([1, 5, 9.5, 45])}
        goals, ways = self.unit.flight(query["away_from"], query["distance"], partial)
        fields = {"partial": partial, "mode": self.random.choice(["fast", "exact"])}
        if not goals:
            assert self.ask("field", [query], **fields) == [{"status": "goal_blocked"}]
            return
        costs, _ = self.field(query, format="cost", **fields)
        assert {c: cost for c, cost in costs.items() if cost != math.inf} == close(
            {cell: way[1] for cell, way in ways.items()}
        )
        avoided = self.unit.places_on(query["away_from"]) - goals
        for format, at_goal, at_link in [("direction", 8, 9), ("heading", 254, 253)]:
            values, links = self.field(query, format=format, **fields)
            assert {cell for cell, way in values.items() if way != 255} == ways.keys()
            assert {cell for cell, way in values.items() if way == at_goal} == goals
            directions, known = {}, dict.fromkeys(goals, 0)
            for cell in ways.keys() - goals:
                way = values[cell]
                if format == "heading":
                    way = 9 if way == at_link else self.step_nearest(cell, way)
                there = links[cell][1] if way == 9 else plus(cell, STEPS[way])
                assert ways[cell][0] == ways[there][0] + (there in avoided)
                directions[cell] = way
            followed = {cell: self.follow(cell, directions, links, known) for cell in ways}
            assert format == "heading" or followed == close({c: ways[c][1] for c in ways})
        starts = [self.start, *query["away_from"][:3], *self.random.choices(self.free, k=4)]
        queries = [{"from": start, **query} for start in starts]
        results = self.ask("path", queries, mode="exact", partial=partial)
        assert [r.get("cost", math.inf) for r in results] == close([costs[c] for c in starts])

    def check_the_rest_follow_the_grid(self):
        self.check_reach_and_matrix()
        plain, ends = Unit(self.world, self.profile), [self.near(6) for _ in range(12)]
        results = self.ask("sight", [{"from": self.start, "to": end} for end in ends])
        assert [r["clear"] for r in results] == [not plain.sight(self.start, end) for end in ends]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_tactics_agree_with_the_plain_rules(client, seed):
    simulation = Battlefield(random.Random(seed), GRIDS[seed % len(GRIDS)])
    body, data = simulation.create()
    del body["changes"][simulation.random.choice([12, 45]) :]
    simulation.names = set()
    client.ok(body, data)
    world = World(body, data)
    query = {"from": world.origin, "to": simulation.cell()}  # so that the grids below are updated
    client.ok({"op": "path", "world": "w", "profile": "unit", "one_turn": True, "queries": [query]})
    changes = [simulation.change() for _ in range(8)]
    world.apply(changes)
    what_if = {"changes": changes} if seed % 3 == 0 else {}
    if not what_if:
        client.ok({"op": "world.edit", "world": "w", "changes": changes})
    profile = "unit" if Unit(world, "unit").cost else "default"
    trial = Skirmish(client, simulation, world, profile, **what_if)
    for start, partial in [(trial.zone_cell(), seed % 2 == 0), (trial.free_cell(), seed % 2 == 1)]:
        trial.move_to(start)
        trial.check_tactical_paths(one_turn=True, partial=partial)
        trial.check_budgets_of_one_turn()
    trial.check_areas_and_sight_in_one_turn()
    trial.check_margin_opens_no_zone()
    trial.check_tactical_paths(one_turn=False, partial=seed % 3 > 0)
    trial.check_paths_that_ignore_zones()
    trial.check_flee_field(partial=seed % 3 == 1)
    trial.check_the_rest_follow_the_grid()


def create(client, width, height, changes, **fields):
    body = {"op": "world.create", "world": "w", "width": width, "height": height, "fill": 1}
    client.ok({**body, "replace": True, "changes": changes, **fields})


def ask(client, op, queries, **fields):
    return client.ok({"op": op, "world": "w", "queries": queries, **fields})["results"]


@pytest.mark.parametrize("grid", ["square", "odd-r"])
@pytest.mark.parametrize("body", [{}, {"size": 2}, {"radius": 0.3}, {"radius": 0.8}])
def test_true_positions_keep_out_of_zones_and_get_far_enough(client, grid, body):
    draw = random.Random(7)

    def cells(count):
        return [[draw.randrange(48), draw.randrange(48)] for _ in range(count)]

    def position():
        return [draw.uniform(20, 620), draw.uniform(20, 620)]

    changes = [{"do": "profile", "name": "default", **body}]
    changes += [{"do": "paint", "cells": cells(40), "terrain": 0}]
    changes += [{"do": "area", "name": "z", "cells": cells(70), "stop": True}]
    create(client, 48, 48, changes, grid=grid, cell_size=16)
    trips = [{"from": position(), "to": position()} for _ in range(20 * SEEDS)]
    flights = []
    for start in (position() for _ in range(10 * SEEDS)):
        threats = [[n + draw.uniform(-20, 20) for n in start] for _ in range(3)]
        flights.append({"from": start, "away_from": threats, "distance": 90.5})
    world = {"coordinates": "world", "one_turn": True}
    for style in ({}, {"turn_radius": 30}, {"output": "waypoints"}):
        results = ask(client, "path", trips + flights, **world, **style)
        found = [(q, r["path"]) for q, r in zip(trips + flights, results) if "path" in r]
        assert len(found) > len(results) / 3
        checked = ask(client, "check", [{"path": path} for _, path in found], **world)
        for (query, path), result in zip(found, checked):
            assert result["valid"], f"{query} {style} {path} {result}"
            assert all(math.dist(path[-1], at) > 90.499 for at in query.get("away_from", []))
    careless = ask(client, "path", trips, coordinates="world")
    checked = ask(client, "check", [{"path": r["path"]} for r in careless if "path" in r], **world)
    assert not all(result["valid"] for result in checked)


@pytest.mark.parametrize("fields", [{"output": "smooth"}, {"mode": "any_angle"}])
def test_a_line_goes_round_a_threat(client, fields):
    walls = [{"do": "paint", "rect": [0, y, 30, 1], "terrain": 0} for y in (0, 4)]
    create(client, 30, 5, walls)
    query = {"from": [1, 2], "away_from": [4, 2], "distance": 9}
    path = ask(client, "path", [query], **fields)[0]["path"]
    assert path[-1][0] > 12 and len(path) > 2
    for a, b in zip(path, path[1:]):
        assert distance_to_line((4.5, 2.5), a, b) >= 0.5 - 1e-5


@pytest.mark.parametrize("unit", [{}, {"radius": 0.3}, {"diagonal": "corner"}])
@pytest.mark.parametrize("output", ["cells", "smooth"])
def test_a_sapper_does_not_slip_through_a_slanting_wall(client, unit, output):
    wall = {"do": "area", "name": "wall", "cells": [[i, 4 - i] for i in range(5)], "block": True}
    sapper = {"do": "profile", "name": "default", "breach": True, **unit}
    create(client, 5, 5, [{**wall, "breach_cost": 20}, sapper])
    job = {"op": "path", "world": "w", "queries": [{"from": [0, 1], "to": [3, 4]}]}
    (result,) = client.ok({**job, "output": output})["results"]
    assert [breach["name"] for breach in result["breaches"]] == ["wall"] and result["cost"] > 24


def test_a_breachable_gate_is_shut_but_joins_its_courtyards(client):
    gate = {"do": "area", "name": "g", "cells": [[2, 0]], "block": True, "gate": True}
    sapper = {"do": "profile", "name": "sapper", "breach": True}
    create(client, 5, 1, [{**gate, "breach_cost": 3}, sapper])
    for profile, groups in [("default", [0, 1]), ("sapper", [0, 0])]:
        reply = client.ok({"op": "regions", "world": "w", "profile": profile})
        assert [yard["group"] for yard in reply["regions"]] == groups
        assert reply["gates"] == [{"name": "g", "open": False, "between": [0, 1]}]


def test_bad_tactics_are_refused(client):
    create(client, 9, 9, [])
    flee = {"away_from": [[1, 1], [9, 1]], "distance": 2}
    assert ask(client, "field", [flee]) == [{"status": "out_of_bounds"}]
    assert ask(client, "path", [{"from": [5, 5], **flee}]) == [{"status": "out_of_bounds"}]
    zone = {"do": "area", "name": "a", "cells": [], "stop": True}
    for job, field in [
        ({"op": "field", "queries": [{**flee, "away_from": []}]}, "away_from: expected at least"),
        ({"op": "field", "queries": [{**flee, "away_from": [[1, 1], 2]}]}, "away_from[1]"),
        ({"op": "field", "queries": [{**flee, "away_from": [1]}]}, "away_from: expected [x, y]"),
        ({"op": "field", "queries": [{**flee, "to_any": [[1, 1]]}]}, "only one of"),
        ({"op": "path", "queries": [], "mode": "any_angle", "one_turn": True}, "one_turn"),
        ({"op": "path", "queries": [], "changes": [{**zone, "breach_cost": 1}]}, "breach_cost"),
    ]:
        assert field in client.ask({"world": "w", **job})["error"]["message"]
