"""Every kind of query on simulated worlds of several floors, against floor_model.py.

PATHYARD_SEEDS sets the number of worlds, and PATHYARD_FLOORS gives them all that many floors."""

import math
import os
import struct

import pytest
from floor_model import FloorUnit, FloorWorld, as_cell
from floor_plane_model import FloorPlane
from harness import Client
from model import STEPS, plus
from simulated_floors import FloorSimulation

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 8))
FLOORS = int(os.environ.get("PATHYARD_FLOORS", 0))
WORST_EXCESS, MEAN_EXCESS = 1.1, 1.02  # of `fast` paths

pytestmark = pytest.mark.parametrize("seed", range(SEEDS))


def close(cost):
    return pytest.approx(cost, rel=1e-5, abs=2e-5)


class Trial:
    """A world that has been edited since its first job, and the truth from one start."""

    def __init__(self, client, seed, **options):
        self.client = client
        self.simulation = simulation = FloorSimulation(seed, floors=FLOORS, **options)
        self.random, self.written, self.grid = (
            simulation.random,
            simulation.written,
            simulation.grid,
        )
        body, data = simulation.create()
        client.ok(body, data)
        self.world = FloorWorld(body, data)
        self.fields = {"world": "w", "profile": "unit"}
        self.ask("path", [{"from": self.world.origin, "to": self.world.origin}])
        changes = [simulation.change() for _ in range(3)]
        self.world.apply(changes)
        if seed % 3:
            client.ok({"op": "world.edit", "world": "w", "changes": changes})
        else:
            self.fields["changes"] = changes
        self.unit = FloorUnit(self.world, "unit")
        if len(self.unit.cost) < 10:
            self.fields["profile"], self.unit = "default", FloorUnit(self.world)
        self.free = list(self.unit.cost)
        if not self.free:
            pytest.skip("no cell is free")
        starts = {place: self.unit.costs([place]) for place in self.places(2)}
        self.start, self.costs = max(starts.items(), key=lambda item: len(item[1]))

    def places(self, count):
        spots = [self.simulation.spot() for _ in range(count)]
        return [c if c in self.unit.cost else self.random.choice(self.free) for c in spots]

    def goals(self, count):
        """Mostly free places, and a few of any kind."""
        return self.places(count) + [self.simulation.spot() for _ in range(4)] + [self.start]

    def reply(self, op, **fields):
        return self.client.ok({"op": op, **self.fields, **fields})

    def ask(self, op, queries, **fields):
        return self.reply(op, queries=queries, **fields)["results"]

    def pair(self, start, goal):
        return {"from": self.written(start), "to": self.written(goal)}

    def cell(self, numbers):
        assert len(numbers) == (3 if self.world.floors > 1 else 2)
        return as_cell(numbers)

    def paths(self, count, **fields):
        """The goals that can be reached, each with its result. All statuses are checked."""
        goals = self.goals(count)
        results = self.ask("path", [self.pair(self.start, goal) for goal in goals], **fields)
        for goal, result in zip(goals, results):
            failure = "unreachable" if goal in self.unit.cost else "goal_blocked"
            assert result["status"] == ("found" if goal in self.costs else failure), goal
        return [(goal, result) for goal, result in zip(goals, results) if goal in self.costs]

    def walked(self, count, **fields):
        found = self.paths(count, **fields)
        for goal, result in found:
            assert (self.cell(result["path"][0]), self.cell(result["path"][-1])) == (
                self.start,
                goal,
            )
            assert result["cost"] == close(self.unit.walk(result)), result
        return found

    def check_agrees(self, found, **fields):
        checks = self.ask("check", [{"path": result["path"]} for _, result in found], **fields)
        for (_, result), check in zip(found, checks):
            assert check.get("valid"), (result, check)
            if not self.simulation.has_links:  # a link may be cheaper than a leg with its ends
                assert check["cost"] == pytest.approx(result["cost"], rel=1e-3, abs=1e-3), result

    def field(self, query, **fields):
        """Each cell's value, and the links by their entries. Samples must agree with it."""
        values, links = [], {}
        region = [*self.world.origin, self.world.width, self.world.height]
        for floor in range(self.world.floors):
            on_floor = self.simulation.on_floor(floor)
            result = self.ask("field", [query], region=region, **on_floor, **fields)[0]
            data = self.client.redis.get(result["key"])
            is_cost = fields["format"] == "cost"
            values += struct.unpack(f"<{len(data) // 4}f", data) if is_cost else data
            for link in result.get("links", []):
                links[self.cell(link["at"])] = link["name"], self.cell(link["to"])
        assert len(values) == len(self.world.cells)
        values, at = dict(zip(self.world.cells, values)), self.goals(30)
        sampled = self.ask("field", [query], at=list(map(self.written, at)), **fields)[0]["values"]
        assert sampled == close([None if values[c] == math.inf else values[c] for c in at])
        return values, links

    def field_goal(self):
        """A query, its places, and the cost from each place that can reach one."""
        goals = [self.start, *self.places(self.random.choice([0, 0, 2]))]
        query = {"to_any": list(map(self.written, goals))}
        query = query if goals[1:] else {"to": self.written(self.start)}
        return query, set(goals), self.unit.costs(goals, inward=True)


@pytest.fixture
def trial(client, seed):
    return Trial(client, seed)


def test_reach(trial):
    goals, into = trial.goals(150), trial.unit.costs([trial.start], inward=True)
    out = trial.ask("reach", [trial.pair(trial.start, goal) for goal in goals])
    back = trial.ask("reach", [trial.pair(goal, trial.start) for goal in goals])
    for goal, there, here in zip(goals, out, back):
        assert (there["reachable"], here["reachable"]) == (goal in trial.costs, goal in into), goal


def test_exact_paths(trial):
    found = trial.walked(40, mode="exact", output="cells")
    for goal, result in found:
        assert result["cost"] == close(trial.costs[goal]), result
        path, hops = result["path"], {link["at"] for link in result.get("links", [])}
        legs = (leg for i, leg in enumerate(zip(path, path[1:])) if i not in hops)
        assert all(as_cell(b) in trial.unit.steps[as_cell(a)] for a, b in legs), result
    trial.check_agrees(found)
    for goal, result in trial.paths(10, mode="exact", output="cost"):
        assert result["cost"] == close(trial.costs[goal]), goal


def test_fast_paths(trial):
    found = trial.walked(60, output="cells")
    for goal, result in found:
        assert result["cost"] <= trial.costs[goal] * WORST_EXCESS + 1e-4, result
    least = sum(trial.costs[goal] for goal, _ in found)
    assert sum(result["cost"] for _, result in found) <= least * MEAN_EXCESS + 1e-3
    bounds = trial.ask("path", [trial.pair(trial.start, goal) for goal, _ in found], output="cost")
    for (goal, result), bound in zip(found, bounds):
        assert result["cost"] <= bound["cost"] * (1 + 1e-5) + 1e-4, goal


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_waypoints(trial, mode):
    """They are the ends, the turns, the ends of links and the first cell of each new floor."""
    found = trial.walked(30, mode=mode)
    queries = [trial.pair(trial.start, goal) for goal, _ in found]
    for (_, result), whole in zip(found, trial.ask("path", queries, mode=mode, output="cells")):
        cells, hops = list(map(as_cell, whole["path"])), {k["at"] for k in whole.get("links", [])}
        ways = [trial.grid.offset(a[:2], b[:2]) for a, b in zip(cells, cells[1:])]
        assert list(map(as_cell, result["path"])) == [
            cell
            for i, cell in enumerate(cells)
            if i in (0, len(ways))
            or hops & {i - 1, i}
            or ways[i - 1] != ways[i]
            or cells[i - 1][2] != cell[2]
        ]
    trial.check_agrees(found)


def walks_in_plane(trial, plane, goal, result):
    for point, place in [(result["path"][0], trial.start), (result["path"][-1], goal)]:
        assert trial.cell(point) == pytest.approx(plane.point_of(place), abs=1e-4), result
    return plane.walks(result)


@pytest.mark.parametrize("style", [{"mode": "exact"}, {}, {"turn_radius": 2}], ids=str)
def test_smooth_paths(trial, style):
    plane, unit = FloorPlane(trial.unit), trial.unit
    found = trial.paths(10, output="smooth", **style)
    for goal, result in found:
        walks, cost = walks_in_plane(trial, plane, goal, result)
        for points in walks:
            plane.check_disc(points)
        if not (trial.grid.is_hex or unit.body.disc or unit.rules.get("charge") == "enter"):
            cost += sum(map(plane.follow_point, walks))
            assert result["cost"] == pytest.approx(cost, rel=1e-3, abs=1e-3), result
            if style.get("mode") and unit.rules.get("diagonal", "clear") in ("clear", "never"):
                assert result["cost"] <= trial.costs[goal] * (1 + 1e-5) + 1e-3, result
    trial.check_agrees(found)


def test_any_angle_paths(client, seed):
    trial = Trial(client, seed, grid="square", is_plain=True)
    plane, found = FloorPlane(trial.unit), trial.paths(20, mode="any_angle")
    queries = [trial.pair(trial.start, goal) for goal, _ in found]
    for (goal, result), smooth in zip(found, trial.ask("path", queries, output="smooth")):
        walks, cost = walks_in_plane(trial, plane, goal, result)
        if trial.unit.body.disc:
            for points in walks:
                plane.check_disc(points)
            continue
        assert result["cost"] == pytest.approx(cost + sum(map(plane.follow_point, walks)), abs=1e-3)
        assert result["cost"] <= min(trial.costs[goal], smooth["cost"]) + 1e-3, result
    trial.check_agrees(found, mode="any_angle")


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_matrix(trial, mode):
    few, many = [trial.start, *trial.places(1)], trial.goals(35)
    for sources, targets in [(few, many), (many, few), (few, few)]:
        ends = {"sources": sources, "targets": targets}
        ends = {name: list(map(trial.written, cells)) for name, cells in ends.items()}
        costs = [cost for row in trial.reply("matrix", mode=mode, **ends)["costs"] for cost in row]
        pairs = [(a, b) for a in sources for b in targets]
        paths = trial.ask("path", [trial.pair(*pair) for pair in pairs], mode=mode, output="cost")
        assert costs == close([result.get("cost") for result in paths])
        truth = {end: trial.unit.costs([end], inward=sources is many) for end in few}
        for (a, b), cost in zip(pairs, costs):
            least = truth[b].get(a) if sources is many else truth[a].get(b)
            assert cost == close(least) or (mode == "fast" and cost > least), (a, b)


def test_range(trial):
    for start, budget in zip(trial.places(4), [0, 7, 30, 200]):
        result = trial.ask("range", [{"from": trial.written(start), "max_cost": budget}])[0]
        truth = trial.unit.costs([start], stops=trial.unit.zone)
        cells = [trial.cell(row[:-1]) for row in result["cells"]]
        costs = [row[-1] for row in result["cells"]]
        assert sorted(cells) == sorted(c for c, cost in truth.items() if cost <= budget + 1e-6)
        assert costs == sorted(costs) == close([truth[cell] for cell in cells])
        for cell, index in zip(cells, result["previous"]):
            assert (index == -1) == (cell == start)
            if index >= 0:
                before = cells[index]
                assert before == start or before not in trial.unit.zone
                assert math.isclose(truth[before] + trial.unit.edges[before][cell], truth[cell])


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_fields_of_directions_and_costs(trial, mode):
    query, goals, truth = trial.field_goal()
    directions, links = trial.field(query, mode=mode, format="direction")
    costs, _ = trial.field(query, mode=mode, format="cost")
    assert {cell for cell, way in directions.items() if way != 255} == truth.keys()
    assert {cell for cell, cost in costs.items() if cost != math.inf} == truth.keys()
    assert {cell for cell, way in directions.items() if way == 8} == goals
    for cell, followed in trial.unit.follow(directions, links).items():
        assert followed <= costs[cell] * (1 + 1e-5) + 1e-4, cell
        assert mode == "fast" or costs[cell] <= truth[cell] * (1 + 1e-5) + 1e-4, cell


def direction_nearest(grid, position, heading):
    if heading >= 253:
        return {253: 9, 254: 8, 255: 255}[heading]
    if not grid.is_hex:
        return (heading + 14) // 30 % 8
    side = (heading + (0 if grid.name.endswith("q") else 20)) // 40 % 6
    wanted = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)][side]
    return [grid.offset(position, plus(position, step)) for step in STEPS].index(wanted)


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_fields_of_headings(trial, mode):
    query, goals, truth = trial.field_goal()
    headings, links = trial.field(query, mode=mode, format="heading")
    assert {cell for cell, way in headings.items() if way == 254} == goals
    directions = {c: direction_nearest(trial.grid, c[:2], way) for c, way in headings.items()}
    assert trial.unit.follow(directions, links).keys() == truth.keys()


def test_regions(trial):
    def both_ways(unit, cell):
        return unit.costs([cell]).keys() & unit.costs([cell], inward=True).keys()

    shut = FloorUnit(trial.world, trial.fields["profile"], gates_shut=True)
    reply = trial.reply("regions", at=list(map(trial.written, trial.world.cells)))
    yard_of = {c: yard for c, yard in zip(trial.world.cells, reply["at"]) if yard is not None}
    assert yard_of.keys() == shut.cost.keys()
    assert sum(yard["size"] for yard in reply["regions"]) == len(yard_of)
    for yard in sorted(reply["regions"], key=lambda yard: -yard["size"])[:6]:
        cell = trial.cell(yard["cell"])
        own, now = both_ways(shut, cell), both_ways(trial.unit, cell)
        assert own == {c for c in yard_of if yard_of[c] == yard["id"]} and len(own) == yard["size"]
        for other in reply["regions"]:
            assert (other["group"] == yard["group"]) == (as_cell(other["cell"]) in now)
    gates = {name: area for name, area in trial.world.features.items() if area.get("gate")}
    assert {gate["name"] for gate in reply["gates"]} == gates.keys()
    for gate in reply["gates"]:
        cells = trial.world.shape(gates[gate["name"]]) & trial.unit.cost.keys()
        beside = {yard_of.get(there) for cell in cells for there in trial.unit.edges[cell]}
        assert beside - {None} <= set(gate["between"]), gate


def test_sight(trial):
    pairs = []
    for start in trial.places(25):
        near = [at for at in trial.grid.around(start[:2], 7) if at in trial.world.positions]
        ends = trial.random.choices(near, k=6) + [trial.simulation.cell()]
        pairs += [(start, (*at, floor)) for at in ends for floor in trial.simulation.used]
    for pair, result in zip(pairs, trial.ask("sight", [trial.pair(*pair) for pair in pairs])):
        assert (
            trial.unit.sees(*pair, strict=True) <= result["clear"] <= trial.unit.sees(*pair)
        ), pair


@pytest.mark.parametrize("sight", [False, True], ids=["range", "seen"])
@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_within_goals(trial, mode, sight):
    for goal in trial.goals(4):
        radius = trial.random.choice([1, 2.5, 6])
        surely, possibly = (
            trial.unit.places_within(goal, radius, sight, strict) for strict in (True, False)
        )
        query = {"to": trial.written(goal), "within": radius, "sight": sight}
        result = trial.ask("path", [{"from": trial.written(trial.start), **query}], mode=mode)[0]
        least = min((trial.costs[c] for c in surely if c in trial.costs), default=math.inf)
        if result["status"] == "found":
            assert trial.cell(result["path"][-1]) in possibly, (query, result)
            assert result["cost"] == close(trial.unit.walk(result))
            assert mode == "fast" or result["cost"] <= least * (1 + 1e-5) + 1e-4, (query, result)
        else:
            assert least == math.inf, (query, result)
        if possibly:
            at = sorted(possibly | {(*c[:2], f) for c in possibly for f in trial.simulation.used})
            field = trial.ask("field", [query], mode=mode, at=list(map(trial.written, at)))[0]
            marked = {cell for cell, way in zip(at, field.get("values", [])) if way == 8}
            assert surely <= marked <= possibly, query


def distance(unit, a, b, strict):
    return unit.sides.distance(unit.anchor(a), unit.anchor(b), strict)


def test_nearest(trial):
    for at in [trial.simulation.spot() for _ in range(4)]:
        bound = {"reachable_from": trial.written(trial.start)}
        for more, places in [({}, trial.unit.cost), (bound, trial.costs)]:
            result = trial.ask("nearest", [{"at": trial.written(at), **more}])[0]
            cell = trial.cell(result["cell"])
            found = distance(trial.unit, at, cell, strict=False)
            assert cell in places, (at, result)
            if found == math.inf:  # nothing is in range

                def rank(c):
                    return trial.grid.distance(at[:2], c[:2]), abs(c[2] - at[2]), c[2]

                assert rank(cell) == min(map(rank, places)), (at, result)
            nearer = [c for c in places if trial.grid.distance(at[:2], c[:2]) < found - 1e-9]
            nearer.sort(key=lambda c: (c[2] != at[2], trial.grid.distance(at[:2], c[:2])))
            for place in nearer[:500]:
                assert distance(trial.unit, at, place, strict=True) == math.inf, (at, result, place)


def test_random(trial):
    for start in trial.places(3):
        reached = trial.unit.costs([start])
        near = [c for c in reached if trial.grid.distance(start[:2], c[:2]) <= 2]
        surely, possibly = (
            {c for c in near if distance(trial.unit, start, c, strict) <= 2}
            for strict in (True, False)
        )
        queries = [{"from": trial.written(start), "seed": seed} for seed in range(600)]
        results = trial.ask("random", [{**query, "radius": 2} for query in queries])
        assert surely <= {trial.cell(result["cell"]) for result in results} <= possibly, start
        drawn = [trial.cell(result["cell"]) for result in trial.ask("random", queries)]
        assert reached.keys() >= set(drawn)
        for floor in range(trial.world.floors):
            share = sum(cell[2] == floor for cell in reached) / len(reached)
            assert abs(sum(cell[2] == floor for cell in drawn) / len(drawn) - share) < 0.1


def test_conflicting_ramps_are_refused(client, seed):
    simulation = FloorSimulation(seed, floors=3 + seed % 3, size=(40, 36))
    client.ok(*simulation.create())
    edit = {"op": "world.edit", "world": "w", "changes": [simulation.conflicting_ramp()]}
    assert client.error(edit)["code"] == "bad_request"


def test_updated_equals_rebuilt(client, start_redis, start_worker, seed):
    simulation = FloorSimulation(seed, floors=FLOORS)
    body, data = simulation.create()
    body["changes"][0]["wall_margin"] = simulation.random.choice([0, 0, 2])
    spots = [simulation.written(simulation.spot()) for _ in range(60)]
    pairs = [{"from": a, "to": b} for a, b in zip(spots, spots[1:])]
    styles = [{}, {"mode": "exact"}, {"output": "smooth"}, {"output": "cost", "partial": True}]
    jobs = [{"op": "path", "queries": pairs, **style} for style in styles]
    jobs += [{"op": "reach", "queries": pairs}, {"op": "regions", "at": spots}]
    jobs += [{"op": "matrix", "sources": spots[:6], "targets": spots}]
    fields = {"op": "field", "queries": [{"to": spot} for spot in spots[:3]], "at": spots}
    jobs += [{**fields, "format": format} for format in ("direction", "cost", "heading")]

    def answers(client, world):
        replies = [client.ok({**job, "world": world, "profile": "unit"}) for job in jobs]
        varying = ("id", "world", "version", "cache_hits")
        return [{k: v for k, v in reply.items() if k not in varying} for reply in replies]

    client.ok(body, data)
    world, states = "w", {}
    for index in range(6):
        answers(client, world)
        changes = [simulation.change() for _ in range(simulation.random.choice([1, 1, 4]))]
        if index % 3 == 1:
            states[world] = body
            client.ok({"op": "world.fork", "world": f"{index}", "from": world, "changes": changes})
            world = f"{index}"
        else:
            client.ok({"op": "world.edit", "world": world, "changes": changes})
        body = {**body, "changes": body["changes"] + changes}
    for world, whole in {**states, world: body}.items():
        server = start_redis()
        start_worker(server.url)
        fresh = Client(server.redis)
        fresh.ok(whole, data)
        for job, updated, rebuilt in zip(jobs, answers(client, world), answers(fresh, "w")):
            assert updated == rebuilt, (world, job["op"])
