"""Areas as goals, sight and bias: on simulated worlds against goal_model.py, and case by case."""

import json
import math
import os
import random
import struct

import pytest
from goal_model import Seeker
from model import STEPS, World, plus
from simulated import GRIDS, Simulation

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 4))
BIAS_ROUNDING = 1 / 816  # of a choice in `exact`


def close(cost, slack=0):
    return pytest.approx(cost, rel=1e-5, abs=2e-5 + slack)


def plane_centre(grid, cell):
    q, r = grid.axial(cell)
    if grid.name.endswith("-q"):
        return q * math.sqrt(3) / 2, r + q / 2
    return (q + r / 2, r * math.sqrt(3) / 2) if grid.is_hex else (q + 0.5, r + 0.5)


def simulate(client, seed, size):
    simulation = Simulation(random.Random(seed), GRIDS[seed % len(GRIDS)])
    simulation.width, simulation.height = size
    body, data = simulation.create()
    body["changes"] = body["changes"][:30]
    for change in body["changes"]:
        if change["do"] == "fence":
            change["opaque"] = simulation.random.random() < 0.6
    for name, blocks in [("hall", True), ("yard", False)]:
        shape = {"rect": [*simulation.cell(), *simulation.random.choices(range(1, 6), k=2)]}
        body["changes"].append({"do": "area", "name": name, **shape, "block": blocks, "penalty": 0})
    client.ok(body, data)
    return simulation, World(body, data)


class Trial:
    """One query's goal, on one world."""

    def __init__(self, client, unit, profile, query):
        self.client, self.unit, self.profile, self.query = client, unit, profile, query
        self.places = list(unit.places(query))
        self.biases = query.get("bias", [0] * len(self.places))
        self.bias = {}
        for places, bias in zip(self.places, self.biases):
            self.bias.update({cell: min(bias, self.bias.get(cell, bias)) for cell in places})
        self.totals = unit.totals(self.bias)

    def ask(self, op, queries, **fields):
        job = {"op": op, "world": "w", "profile": self.profile, "queries": queries, **fields}
        return self.client.ok(job)["results"]

    def paths(self, starts, **fields):
        return self.ask("path", [{"from": start, **self.query} for start in starts], **fields)

    def total_of(self, start, result):
        """It fails unless the path is allowed, and ends at the goal that it names."""
        goal, end = result.get("goal", 0), tuple(result["path"][-1])
        assert result["status"] == "found" and tuple(result["path"][0]) == start
        assert end in self.places[goal] and self.biases[goal] == self.bias[end]
        assert result["cost"] == close(self.unit.walk(result))
        return result["cost"] + self.bias[end]

    def check_paths(self, starts):
        bounds = self.paths(starts, output="cost")
        for mode in ("fast", "exact"):
            for start, result, bound in zip(starts, self.paths(starts, mode=mode), bounds):
                if start not in self.totals:
                    assert result["status"] in ("unreachable", "goal_blocked", "out_of_bounds")
                    continue
                total, least = self.total_of(start, result), self.totals[start]
                assert total == close(least, BIAS_ROUNDING) or mode == "fast"
                assert total <= least + 0.25 * result["cost"] + 1
                assert total <= bound["cost"] + self.biases[bound.get("goal", 0)] + 0.1

    def check_turns(self, start):
        least = self.unit.total_with_turns(start, self.bias, self.totals, 1.5)
        for mode, more in [("fast", {}), ("exact", {}), ("exact", {"variation": 5})]:
            result = self.paths([start], mode=mode, output="cells", turn_cost=1.5, **more)[0]
            path, hops = result["path"], {link["at"] for link in result.get("links", [])}
            bends = [i for i in range(len(path) - 2) if not hops & {i, i + 1}]
            turns = sum(self.unit.turns(*path[i : i + 3]) for i in bends)
            assert self.total_of(start, result) + 1.5 * turns == close(least) or mode == "fast"

    def check_budgets(self, start):
        costs = self.unit.costs([start])
        ends = {cell: costs[cell] for cell in self.bias if cell in costs}
        nearest = min(ends.values())
        for budget in (nearest + 1e-3, nearest + 15.001, max(0, nearest - 0.01)):
            totals = [cost + self.bias[end] for end, cost in ends.items() if cost <= budget]
            for mode in ("fast", "exact"):
                result = self.paths([start], mode=mode, max_cost=budget)[0]
                if not totals:
                    assert result == {"status": "over_budget"}
                    continue
                assert result["cost"] <= budget + 1e-5
                assert self.total_of(start, result) == close(min(totals)) or mode == "fast"

    def check_partial(self, start):
        own = set().union(*self.unit.goal_cells(self.query))
        result = self.paths([start], partial=True)[0]
        field = self.ask("field", [self.query], partial=True, at=[result["path"][-1]])[0]
        gaps = {
            c: min(self.unit.grid.distance(c, g) for g in own) for c in self.unit.costs([start])
        }
        assert result["status"] == "partial" and field["values"] == [8]
        assert gaps[tuple(result["path"][-1])] == min(gaps.values())

    def field(self, **fields):
        result = self.ask("field", [self.query], **fields)[0]
        values = self.client.redis.get(result["key"])
        if fields["format"] == "cost":
            values = struct.unpack(f"<{len(values) // 4}f", values)
        values = dict(zip(self.unit.world.cells, values))
        at = sorted(self.bias)[::5]
        assert self.ask("field", [self.query], at=at, **fields)[0]["values"] == close(
            [values[cell] for cell in at]
        )
        return values, {tuple(k["at"]): tuple(k["to"]) for k in result.get("links", [])}

    def follow(self, next_of, ends):
        """What following a field costs from each cell, with the bias of its last cell."""
        known = {end: self.bias[end] for end in ends}
        for cell in self.totals:
            way = []
            while cell not in known:
                way.append(cell)
                cell = next_of(cell)
                assert len(way) <= len(self.totals), "the field circles"
            for before in reversed(way):
                known[before] = known[cell] + self.unit.edges[before][cell]
                cell = before
        return known

    def check_fields(self):
        if not self.bias:
            assert self.ask("field", [self.query])[0]["status"] in ("goal_blocked", "out_of_bounds")
            return
        for mode in ("fast", "exact"):
            ways, links = self.field(mode=mode, format="direction")
            costs, _ = self.field(mode=mode, format="cost")
            assert {cell for cell, way in ways.items() if way != 255} == self.totals.keys()
            ends = {cell for cell, way in ways.items() if way == 8}
            assert ends == self.bias.keys() or "bias" in self.query
            followed = self.follow(lambda c: links.get(c) or plus(c, STEPS[ways[c]]), ends)
            for cell, least in self.totals.items():
                assert followed[cell] <= costs[cell] * (1 + 1e-5) + BIAS_ROUNDING
                assert mode == "fast" or abs(costs[cell] - least) <= least * 1e-5 + 1e-4
        self.check_headings()

    def check_headings(self):
        headings, links = self.field(format="heading")
        grid = self.unit.grid
        assert {cell for cell, way in headings.items() if way != 255} == self.totals.keys()

        def next_of(cell):
            if not grid.is_hex:
                return links.get(cell) or plus(cell, STEPS[(headings[cell] + 14) // 30 % 8])
            side = (headings[cell] + (0 if grid.name.endswith("q") else 20)) // 40 % 6
            step = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)][side]
            return links.get(cell) or self.unit.at_axial[plus(grid.axial(cell), step)]

        followed = self.follow(next_of, {cell for cell, way in headings.items() if way == 254})
        best = min(self.bias, key=self.bias.get)
        assert followed[best] == self.bias[best]

    def check_all(self, starts):
        self.check_paths(starts)
        self.check_fields()
        for start in [start for start in starts if start in self.totals][:1]:
            self.check_turns(start)
            self.check_budgets(start)
        for start in [start for start in starts if start not in self.totals][:1]:
            if 0 < sum(map(len, self.unit.goal_cells(self.query))) < 30:
                self.check_partial(start)


def goal_queries(simulation, world):
    choice, cell = simulation.random.choice, simulation.cell
    areas = [name for name, feature in world.features.items() if feature["do"] == "area"]

    def biased(count):
        centre = cell()
        near = [c for c in world.grid.around(centre, 8) if c in world.terrain]
        cells = [choice(near) if i % 2 or count > 5 else cell() for i in range(count)]
        return {"to_any": cells, "bias": [choice([0, 0.1, 3, 11.5, 40, 1e6]) for _ in cells]}

    return [
        {"to_area": "hall"},
        biased(choice([3, 12])),
        {"to": cell(), "within": choice([0, 4, 9.5]), "sight": True},
        {"to_area": choice(["hall", "yard"]), "within": choice([1, 5]), "sight": True},
        {"to_area": choice(areas), **choice([{}, {}, {"within": 0.5}, {"within": 2.5}])},
        {**biased(choice([4, 6])), "within": choice([1, 5]), "sight": choice([True, False])},
    ]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_goals_agree_with_the_plain_rules(client, seed):
    # Only on a long world does a fast field have tiles that are far from its goals.
    size = [(70, 35), (34, 66), (420, 4)][seed % 3] if seed < 4 else (330, 40)
    simulation, world = simulate(client, seed, size)
    profile = "unit" if seed % 4 and Seeker(world, "unit").cost else "default"
    unit = Seeker(world, profile)
    for query in goal_queries(simulation, world)[
        seed // 2 % 2 if seed < 4 else 0 :: 1 + (seed < 4)
    ]:
        trial = Trial(client, unit, profile, query)
        near = [c for goal in sorted(trial.bias)[:9] for c in unit.grid.around(goal, 4)]
        pools = [list(unit.cost), [c for c in near if c in unit.cost] or list(unit.cost)]
        trial.check_all([simulation.random.choice(pools[i % 2]) for i in range(16)])


@pytest.mark.parametrize("seed", range(2 * SEEDS))
def test_a_goal_is_in_sight_exactly_where_the_sight_op_says(client, seed):
    simulation, world = simulate(client, 100 + seed, (66, 40))
    unit = Seeker(world, "default")
    goal = simulation.random.choice(sorted(unit.open))
    job = {"world": "w", "queries": [{"from": cell, "to": goal} for cell in world.cells]}
    lines = dict(zip(world.cells, client.ok({"op": "sight", **job})["results"]))
    job["queries"] = [{"to": goal, "within": 1e6, "sight": True}]
    ways = client.redis.get(client.ok({"op": "field", **job})["results"][0]["key"])
    assert [way == 8 for way in ways] == [line["clear"] for line in lines.values()]
    for cell in unit.open.intersection(world.grid.disc(goal, 9)):
        assert lines[cell]["clear"] == unit.sees(cell, goal)
        assert lines[cell]["clear"] or tuple(lines[cell]["hit"]) in world.terrain


@pytest.mark.parametrize("seed", range(2 * SEEDS))
def test_a_position_is_in_sight_exactly_where_the_sight_op_says(client, seed):
    simulation, world = simulate(client, 300 + seed, (40, 24))
    job = {"world": "w", "coordinates": "world"}
    free = first(client, "field", {"to": world.origin, "within": 1e6}, at=world.cells)["values"]
    cells = [cell for cell, way in zip(world.cells, free) if way == 8]
    centres = [plane_centre(world.grid, cell) for cell in cells]
    for _ in range(3):
        shift = [
            simulation.random.choice([0, 0.25, -0.25, simulation.random.uniform(-0.35, 0.35)])
            for _ in "xy"
        ]
        goal = plus(simulation.random.choice(centres), shift)
        lines = client.ok(
            {"op": "sight", **job, "queries": [{"from": c, "to": goal} for c in centres]}
        )
        query = {"to": goal, "within": 1e6, "sight": True}
        ways = first(client, "field", query, at=centres, coordinates="world")["values"]
        assert [way == 8 for way in ways] == [line["clear"] for line in lines["results"]]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_angle_paths_weigh_a_bias_and_keep_a_budget(client, seed):
    draw = random.Random(seed)
    terrain = bytes(2 * (draw.random() > 0.1) for _ in range(70 * 40))
    create = {"op": "world.create", "world": "w", "replace": True, "width": 70, "height": 40}
    client.ok(create, terrain)
    free = [(i % 70, i // 70) for i, cost in enumerate(terrain) if cost]

    def ask(queries, **fields):
        job = {"op": "path", "world": "w", "mode": "any_angle", "queries": queries, **fields}
        return client.ok(job)["results"]

    for _ in range(20):
        start, *goals = draw.sample(free, 9)
        goals[draw.randrange(8)] = draw.choice([start, goals[0], goals[1]])
        bias = [draw.choice([0, 7.5, 30, 90]) for _ in goals]
        costs = [r.get("cost", math.inf) for r in ask([{"from": start, "to": g} for g in goals])]
        for budget in (1e9, 20.01, 60.01):
            result = ask([{"from": start, "to_any": goals, "bias": bias}], max_cost=budget)[0]
            totals = [cost + more for cost, more in zip(costs, bias) if cost <= budget]
            assert ("goal" in result) == bool(totals)
            if totals:
                assert result["cost"] == close(costs[result["goal"]])
                assert result["cost"] + bias[result["goal"]] == close(min(totals))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_paths_agree_with_fields_at_long_range(client, seed):
    """A path first tries the best place that is merely in range, and a field casts every shadow."""
    simulation, _ = simulate(client, 200 + seed, (130, 66))
    cells = [simulation.cell() for _ in range(40)]
    job = {"world": "w", "mode": "exact", "profile": ["unit", "default"][seed % 2]}
    for goal in [{"to_area": "hall"}, {"to_any": cells[:20], "bias": [*range(0, 60, 3)]}]:
        query = {**goal, "within": 40, "sight": True}
        field = first(client, "field", query, **job, at=cells, format="cost")
        paths = client.ok({"op": "path", **job, "queries": [{**query, "from": c} for c in cells]})
        totals = [
            r["cost"] + 3 * r.get("goal", 0) if "cost" in r else None for r in paths["results"]
        ]
        assert totals == close(field.get("values", [None] * len(cells)))


def hall(*rect, **fields):
    return {"do": "area", "name": "hall", "rect": rect, "block": True, "penalty": 0, **fields}


def first(client, op, query, **fields):
    return client.ok({"op": op, "world": "w", "queries": [query], **fields})["results"][0]


def test_a_cached_field_follows_its_area(client):
    client.create("w", 9, 1, replace=True, changes=[hall(8, 0, 1, 1)])

    def cost(**fields):
        return first(client, "field", {"to_area": "hall"}, format="cost", at=[[4, 0]], **fields)

    assert cost()["values"] == [3]
    assert cost(changes=[hall(2, 0, 1, 1)])["values"] == [1]
    assert cost(changes=[{"do": "switch", "name": "hall", "active": False}])["values"] == [4]
    assert cost(changes=[hall(20, 0, 1, 1)]) == {"status": "out_of_bounds"}
    client.ok({"op": "world.edit", "world": "w", "changes": [hall(1, 0, 1, 1)]})
    assert cost()["values"] == [2]


def test_world_coordinates_scale_a_bias_and_a_range(client):
    client.create("w", 12, 1, replace=True, cell_size=10, changes=[hall(11, 0, 1, 1)])

    def costs(**query):
        path = first(client, "path", {**query, "from": [45, 5]}, coordinates="world")
        field = first(client, "field", query, coordinates="world", format="cost", at=[[45, 5]])
        return [path["cost"], *field["values"]]

    assert costs(to_area="hall") == costs(to_area="hall", within=4) == [60, 60]
    assert costs(to_area="hall", within=30, sight=True) == [40, 40]
    assert costs(to_any=[[25, 5], [95, 5]], bias=[35, 0]) == [50, 50]
    assert costs(to_any=[[25, 5], [95, 5]], bias=[25, 0]) == [20, 45]
    # These two lie in one cell, but must not share a cached field.
    assert costs(to=[91, 5], within=18, sight=True) == [30, 30]
    assert costs(to=[99, 5], within=18, sight=True) == [40, 40]


def test_the_longest_sight_from_a_cells_border_ends_with_the_world(client):
    client.create("w", 7, 7, replace=True)
    for goal in [1.000000001, 1], [3, 5.04], [6, 6]:
        query = {"to": goal, "within": 2**28 - 1, "sight": True}
        field = first(client, "field", query, coordinates="world", format="cost", at=[[0.5, 6.5]])
        assert field["values"] == [0]


def test_a_wall_that_can_be_breached_still_hides_the_goal(client):
    ram = {"do": "profile", "name": "ram", "breach": True}
    client.create("w", 9, 1, replace=True, changes=[hall(4, 0, 1, 1, breach_cost=2), ram])
    query = {"from": [0, 0], "to": [8, 0], "within": 7, "sight": True}
    assert first(client, "path", query, profile="ram")["path"][-1] == [5, 0]


def test_the_hit_of_an_opaque_fence_is_the_cell_behind_it(client):
    fence = {"do": "fence", "name": "f", "edges": [[[1, 0], [2, 0]]], "opaque": True}
    client.create("w", replace=True, changes=[fence])
    assert first(client, "sight", {"from": [0, 0], "to": [4, 0]})["hit"] == [2, 0]
    assert first(client, "sight", {"from": [4, 0], "to": [0, 0]})["hit"] == [1, 0]


def test_an_escape_takes_the_exit_that_suits_the_bias(client):
    client.create("w", 9, 1, replace=True, changes=[hall(4, 0, 1, 1)])
    query = {"from": [4, 0], "to_any": [[3, 0], [8, 0]], "bias": [9, 0]}
    assert first(client, "path", query, escape=True)["goal"] == 1


@pytest.mark.parametrize("op", ["path", "field"])
def test_a_bad_goal_names_its_field(client, op):
    client.create("w", 2000, 2000, replace=True)
    two = {"to_any": [[1, 1], [2, 2]]}
    for goal, message in [
        ({"to_area": "hall"}, '.to_area: "w" has no area "hall"'),
        ({"to_area": "hall", "to": [1, 1]}, ": expected only one of"),
        ({**two, "bias": [1]}, ".bias: expected one number for each of the 2 cells"),
        ({**two, "bias": []}, ".bias: expected one number"),
        ({**two, "bias": [1, -1]}, ".bias[1]: expected a number from 0"),
        ({**two, "bias": [None, 1]}, ".bias[0]: expected a number"),
        ({"to": [1, 1], "bias": [1]}, ".bias: it needs to_any"),
        ({"to": [1, 1], "sight": True}, ".sight: it needs within"),
        ({"to_any": [[1, 1]] * 100, "within": 3000, "sight": True}, ".within: "),
    ]:
        query = {**goal, "from": [0, 0]} if op == "path" else goal
        more = {"mode": "exact"} if op == "path" else {"mode": "exact", "at": [[0, 0]]}
        error = client.ask({"op": op, "world": "w", "queries": [query], **more})["error"]
        assert error["message"].startswith("queries[0]" + message)


@pytest.mark.parametrize("blocks", [True, False])
def test_a_formation_forms_up_at_an_area(client, blocks):
    create = {"width": 70, "height": 40, "changes": [hall(50, 15, 9, 9, block=blocks)]}
    client.create("w", replace=True, **create)
    world = World(create, b"\1" * 70 * 40)
    units = [{"at": [2 + 3 * (i % 3), 15 + 3 * (i // 3)], "size": 1 + (i < 2)} for i in range(12)]
    job = {"op": "formation", "world": "w", "units": units, "to_area": "hall"}
    for unit, result in zip(units, client.ok(job)["results"]):
        world.profiles["own"] = {"size": unit["size"]}
        if unit in (units[0], units[2]):
            places = next(Seeker(world, "own").places(job))
        assert tuple(result["slot"]) in places
    for change, status in [
        ({"do": "paint", "rect": [30, 0, 1, 40], "terrain": 0}, "unreachable"),
        ({"do": "paint", "rect": [40, 0, 30, 40], "terrain": 0}, "goal_blocked"),
        (hall(99, 0, 1, 1), "out_of_bounds"),
    ]:
        assert {r["status"] for r in client.ok({**job, "changes": [change]})["results"]} == {status}
    assert client.ask({**job, "to_area": "x"})["error"]["message"].startswith("to_area: ")


def test_a_unit_that_reaches_another_side_of_an_area_needs_a_path(client):
    client.create("w", 20, 6, changes=[hall(9, 0, 2, 6, block=True)])
    units = [{"at": at} for at in ([1, 1], [1, 3], [18, 2])]
    results = client.ok({"op": "formation", "world": "w", "units": units, "to_area": "hall"})
    assert [result["status"] for result in results["results"]] == ["ok", "ok", "needs_path"]


@pytest.mark.parametrize("blocks", [True, False])
def test_agents_steer_to_an_area(client, blocks):
    wall = {"do": "paint", "rect": [8, 0, 1, 10], "terrain": 0}
    client.create("w", 24, 16, replace=True, changes=[wall, hall(15, 4, 4, 4, block=blocks)])
    agents = [{"at": [2.5, 2.5 + 3 * i], "to_area": "hall"} for i in range(4)]
    agents[1]["radius"], agents[2]["within"] = 1, 4
    job = {"op": "steer", "world": "w", "agents": agents, "time_step": 0.25, "max_speed": 2}
    for _ in range(120):
        results = client.ok(job)["results"]
        if all(result["status"] == "arrived" for result in results):
            break
        for agent, result in zip(agents, results):
            agent["velocity"] = result["velocity"]
            agent["at"] = [p + v / 4 for p, v in zip(agent["at"], result["velocity"])]
    else:
        pytest.fail(f"not all arrived: {agents}")
    for agent, most in zip(agents, [blocks * 1.5, blocks * 2, 4, blocks * 1.5]):
        cell = [math.floor(p) for p in agent["at"]]
        assert min(math.dist(cell, own) for own in World.rect(15, 4, 4, 4)) <= most
    job["agents"] = [{"at": [2.5, 2.5], "to_area": "hall"}]
    for change, status in [
        ({**wall, "rect": [8, 0, 1, 16]}, "unreachable"),
        (hall(99, 0, 1, 1), "out_of_bounds"),
    ]:
        assert client.ok({**job, "changes": [change]})["results"][0]["status"] == status
    job["agents"][0]["to_area"] = "x"
    assert client.ask(job)["error"]["message"].startswith("agents[0].to_area: ")


def test_the_command_line_takes_these_goals(run, folder):
    (folder / "row.txt").write_text("....#..\n.......\n")
    row = ["--map", "row.txt", "--json"]

    def result(*arguments):
        return json.loads(run(*arguments, *row))["results"][0]

    assert result("path", "2,1", "0,1", "6,1", "--bias", 5, "--bias", 0)["goal"] == 1
    assert result("path", "0,0", "6,0", "--within", 3, "--sight")["path"][-1] != [3, 0]
    assert 'no area "hall"' in run("field", "--to-area", "hall", *row, status=1)
