"""Flow fields and fleeing on simulated worlds of several floors, against floor_model.py."""

import math
import random
import struct

import pytest
from floor_model import as_cell
from model import STEPS, Grid, World, plus
from simulated import GRIDS
from tactics_model import Tactician
from test_floors import SEEDS, Trial, close, direction_nearest

seeded = pytest.mark.parametrize("seed", range(SEEDS))


def floors_beyond(reply, cells):
    """For each cell and direction that a reply's `ramps` has, the floor that it leads to."""
    rows = reply.get("ramps", [])
    assert rows == sorted(rows, key=lambda row: row[::2])
    return {
        (cells[i], way): floor for i, bits, floor in rows for way in range(8) if bits >> way & 1
    }


@seeded
def test_a_reply_lists_the_steps_that_change_floor(client, seed):
    trial = Trial(client, seed)
    truth = {
        (cell, STEPS.index((there[0] - cell[0], there[1] - cell[1]))): there[2]
        for cell, steps in trial.unit.steps.items()
        for there in steps
        if there[2] != cell[2]
    }
    queries = [{"to": trial.written(trial.start)}]
    for x, y, floor in trial.places(5):
        region = [x - trial.random.randrange(40), y - trial.random.randrange(40), 45, 41]
        reply = trial.reply("field", queries=queries, region=region, floor=floor)
        cells = [(*at, floor) for at in World.rect(*reply["results"][0]["region"])]
        inside = set(cells)
        assert floors_beyond(reply, cells) == {k: v for k, v in truth.items() if k[0] in inside}
    at = [cell for cell, _ in truth][::3] + [(9999, 0, 0), *trial.goals(9)]
    reply = trial.reply("field", queries=queries, at=at)
    assert floors_beyond(reply, at) == {k: v for k, v in truth.items() if k[0] in at}


@seeded
def test_a_unit_that_follows_headings_arrives(client, seed):
    """It starts anywhere in a cell, and takes only steps that are allowed."""
    trial = Trial(client, seed, grid="square")
    query, goals, truth = trial.field_goal()
    headings, links = trial.field(query, format="heading")
    for cell in (cell for cell in trial.places(60) if cell in truth):
        x, y = cell[0] + trial.random.random(), cell[1] + trial.random.random()
        stride, seen = trial.random.choice([0.2, 0.95]), {cell}
        while cell not in goals:
            if headings[cell] == 253:
                there = links[cell][1]
                x, y = there[0] + 0.5, there[1] + 0.5
            else:
                angle = math.radians(1.5 * headings[cell])
                x += stride * round(math.cos(angle), 9)
                y += stride * round(math.sin(angle), 9)
                if (math.floor(x), math.floor(y)) == cell[:2]:
                    continue
                there = trial.unit.neighbour(cell, (math.floor(x), math.floor(y)))
                assert there in trial.unit.steps[cell], (cell, x, y)
            assert there not in seen, there
            seen.add(cell := there)


@seeded
def test_bias(client, seed):
    trial = Trial(client, seed)
    near = [c for c in trial.free if trial.grid.distance(c[:2], trial.start[:2]) < 20]
    bias = {c: trial.random.choice([0, 2.5, 9, 60]) for c in trial.random.choices(near, k=5)}
    query = {"to_any": list(bias), "bias": list(bias.values())}
    truth = {}
    for goal, extra in bias.items():
        for cell, cost in trial.unit.costs([goal], inward=True).items():
            truth[cell] = min(cost + extra, truth.get(cell, math.inf))
    costs, _ = trial.field(query, mode="exact", format="cost")
    directions, links = trial.field(query, mode="exact", format="direction")
    assert {cell for cell, way in directions.items() if way == 8} <= bias.keys()
    followed = trial.unit.follow(directions, links)
    assert followed.keys() == truth.keys() == {c for c in costs if costs[c] != math.inf}
    for cell, least in truth.items():
        assert costs[cell] == close(least), cell
        assert followed[cell] <= least * (1 + 1e-5) + 1e-4, cell


@seeded
def test_fast_fields_take_only_allowed_steps(client, seed):
    """The world has just too many columns to be solved exactly."""
    trial = Trial(client, seed, size=(300, 10), is_plain=seed % 4 < 3)
    truth = trial.unit.costs([trial.start], inward=True)
    costs, _ = trial.field({"to": trial.start}, format="cost")
    followed = trial.unit.follow(*trial.field({"to": trial.start}, format="direction"))
    assert followed.keys() == truth.keys() == {c for c in costs if costs[c] != math.inf}
    assert all(cost <= costs[cell] * (1 + 1e-5) + 1e-4 for cell, cost in followed.items())


def directions_of(trial, query, format, **fields):
    """Headings become the steps that are nearest to them."""
    values, links = trial.field(query, format=format, **fields)
    if format == "heading":
        values = {c: direction_nearest(trial.grid, c[:2], way) for c, way in values.items()}
    return values, links


@seeded
def test_partial_fields_end_where_partial_paths_do(client, seed):
    trial = Trial(client, seed)
    unit, goals = trial.unit, [trial.simulation.spot() for _ in range(1 + 2 * (seed % 3 == 1))]
    goals[0] = (*goals[0][:2], trial.random.randrange(trial.world.floors))
    query = {"to_any": goals}
    values, links = directions_of(
        trial, query, ["direction", "heading"][seed // 2 % 2], partial=True
    )
    assert unit.follow(values, links).keys() == unit.cost.keys()
    starts = trial.places(40)
    results = trial.ask("path", [{"from": c, **query} for c in starts], mode="exact", partial=True)
    assert all(values[as_cell(result["path"][-1])] == 8 for result in results)
    ends = [cell for cell, way in values.items() if way == 8]
    for end in trial.random.sample(ends, min(len(ends), 5)):
        gap = min(trial.grid.distance(end[:2], goal[:2]) for goal in goals)
        for cell in unit.costs([end]):
            nearer = (goal for goal in goals if trial.grid.distance(cell[:2], goal[:2]) < gap)
            assert all(cell[2] != goal[2] for goal in nearer), (end, cell)


@seeded
def test_fleeing(client, seed):
    trial, partial = Trial(client, seed), seed % 4 in (1, 2)
    unit, distance = trial.unit, trial.random.choice([1.5, 5, 9.5, 30])
    threats = trial.places(trial.random.choice([1, 3])) + [trial.simulation.spot()]
    query = {"away_from": threats, "distance": distance}

    def is_near(place, threat, strict):
        return trial.grid.distance(place[:2], threat[:2]) < distance and (
            unit.sides.distance(threat, unit.anchor(place), strict) < math.inf
        )

    surely, possibly = (
        {place for place in unit.cost if any(is_near(place, t, strict) for t in threats)}
        for strict in (True, False)
    )
    if trial.ask("field", [query], at=[trial.start], partial=partial)[0]["status"] != "ok":
        assert possibly == unit.cost.keys() and not partial
        return
    costs, _ = trial.field(query, format="cost", partial=partial)
    fields = [directions_of(trial, query, f, partial=partial) for f in ("direction", "heading")]
    goals = {cell for cell, way in fields[0][0].items() if way == 8}
    assert unit.cost.keys() - possibly <= goals
    avoided = {c for c in possibly - goals if not set(threats).isdisjoint(unit.covers(c))}
    ways = Tactician.ways_into(unit, goals - surely, avoided)
    assert goals.isdisjoint(surely & ways.keys() if partial else surely)
    assert {c: costs[c] for c in ways} == close({cell: way[1] for cell, way in ways.items()})
    followed, headed = (unit.follow(*field) for field in fields)
    assert followed.keys() == headed.keys() == (unit.cost if partial else ways).keys()
    assert followed == close({cell: costs[cell] for cell in followed})
    starts = trial.places(5) + trial.random.sample(sorted(possibly), min(len(possibly), 25))
    queries = [{"from": start, **query} for start in starts]
    for mode in ("exact", "fast"):
        for start, result in zip(starts, trial.ask("path", queries, mode=mode, partial=partial)):
            assert ("path" in result) == (costs[start] != math.inf), (start, result)
            if "path" in result:
                assert as_cell(result["path"][-1]) in goals, (start, result)
                assert result["cost"] == close(unit.walk(result))
                assert mode == "fast" or result["cost"] == close(costs[start]), (start, result)


class Terraces:
    """One piece of ground, as a world of one floor and as one whose patches lie on several.

    Ramps join the patches all along their edges, so a unit cannot tell the two apart."""

    def __init__(self, client, seed, size, costs, walls):
        self.client, self.random = client, random.Random(seed)
        self.grid, self.floors = Grid(GRIDS[seed % len(GRIDS)]), 4
        self.positions = World.rect(0, 0, *size)
        pick = self.random.choice
        patch = pick([(16, 32), (23, 19), (50, 70)])
        slant, floors = pick([0, 0, 1]), [self.random.randrange(self.floors) for _ in range(101)]
        self.floor_of = {
            (x, y): floors[((x + slant * y) // patch[0] * 17 + y // patch[1]) % 101]
            for x, y in self.positions
        }
        ground = [pick(costs) * (self.random.random() >= walls) for _ in self.positions]
        self.free = [at for at, cost in zip(self.positions, ground) if cost]
        edges = [
            [self.raised(a), self.raised(b)]
            for a in self.positions
            for b in (plus(a, step) for step in STEPS[:4])
            if self.floor_of.get(b, self.floor_of[a]) != self.floor_of[a]
            and self.grid.distance(a, b) == 1
        ]
        body = {"op": "world.create", "grid": self.grid.name, "width": size[0], "height": size[1]}
        client.ok({**body, "world": "flat"}, bytes(ground))
        ramps = [{"do": "ramp", "name": "r", "edges": edges}] if edges else []
        data = (
            cost * (self.floor_of[at] == floor)
            for floor in range(self.floors)
            for at, cost in zip(self.positions, ground)
        )
        client.ok({**body, "world": "w", "floors": self.floors, "changes": ramps}, bytes(data))

    def raised(self, at):
        return (*at, self.floor_of[at])

    def add_links(self, count):
        """Short and long ones, of one way and of two."""
        free, links = set(self.free), []
        for index, start in enumerate(self.random.sample(self.free, count)):
            near = [at for at in self.grid.around(start, 9) if at in free and at != start]
            end = self.random.choice(self.random.choice([near, near, self.free]) or self.free)
            link = {"do": "link", "name": f"l{index}", "from": start, "to": end, "cost": 2}
            links.append({**link, "both_ways": self.random.random() < 0.7})
        self.client.ok({"op": "world.edit", "world": "flat", "changes": links})
        links = [{**k, "from": self.raised(k["from"]), "to": self.raised(k["to"])} for k in links]
        self.client.ok({"op": "world.edit", "world": "w", "changes": links})

    def read(self, world, query, format, **fields):
        job = {"op": "field", "world": world, "queries": [query], "format": format, **fields}
        result = self.client.ok(job)["results"][0]
        self.exits = {tuple(k["at"][:2]): k["to"][:2] for k in result.get("links", [])}
        data = self.client.redis.get(result["key"])
        return list(struct.unpack(f"<{len(data) // 4}f", data) if format == "cost" else data)

    def from_above(self, query, format, **fields):
        floors = [self.read("w", query, format, floor=f, **fields) for f in range(self.floors)]
        return [floors[self.floor_of[at]][i] for i, at in enumerate(self.positions)]


@seeded
def test_ramps_do_not_show_in_a_field(client, seed):
    ground = Terraces(client, seed, (100, 70), [1, 1, 1 + seed % 3], 0.02 * (seed % 2))
    goal = ground.random.choice(ground.free)
    aims = [lambda at: {"to": at}, lambda at: {"away_from": at, "distance": 40}]
    for aim in aims:
        for format in ("cost", "heading"):
            flat = ground.read("flat", aim(goal), format, mode="exact")
            stacked = ground.from_above(aim(ground.raised(goal)), format, mode="exact")
            assert stacked == close(flat), (aim(goal), format)


@seeded
def test_a_region_of_headings_is_part_of_the_whole(client, seed):
    """The region is asked for first, so it is solved by itself."""
    costs = [[1], [1, 1, 2, 9], [1] + [255] * 200][seed % 3]
    width, height = (2200, 9) if 255 in costs else (150, 70)  # times then pass 31 bits
    ground = Terraces(client, seed, (width, height), costs, [0, 0.05, 0.2, 0.02][seed % 4])
    if seed % 5 > 2 and not ground.grid.is_hex:
        for world in ("w", "flat"):
            change = {"do": "profile", "name": "default", "diagonal": "always"}
            client.ok({"op": "world.edit", "world": world, "changes": [change]})
    for _ in range(3):
        goal, (x, y, floor) = (ground.raised(ground.random.choice(ground.free)) for _ in range(2))
        region = [x, y, min(40, width - x), min(9, height - y)]
        cells = World.rect(*region)
        part = ground.read("w", {"to": goal}, "heading", region=region, floor=floor)
        whole = ground.read("w", {"to": goal}, "heading", floor=floor)
        assert part == [whole[y * width + x] for x, y in cells]
        job = {"op": "field", "world": "flat", "format": "heading"}
        at = [cell for cell in cells if ground.floor_of[cell] == floor]
        values = client.ok({**job, "queries": [{"to": goal[:2]}], "at": at})["results"][0]["values"]
        assert values == [whole[y * width + x] for x, y in at]


def test_headings_take_the_better_of_very_expensive_links_and_goals(client):
    links = [
        {"do": "link", "name": "a", "from": [3, 0], "to": [0, 0], "cost": 900_002},
        {"do": "link", "name": "b", "from": [8, 0], "to": [0, 0], "cost": 900_000},
        {"do": "link", "name": "c", "from": [4, 0], "to": [0, 0], "cost": 900_009},
    ]
    body = {"op": "world.create", "world": "w", "width": 14, "height": 1, "changes": links}
    client.ok(body, bytes([1, 1, 0] + [1] * 11))
    query = {"to_any": [[0, 0], [13, 0], [9, 0]], "bias": [0, 900_000.5, 900_005]}
    job = {"op": "field", "world": "w", "format": "heading", "queries": [query]}
    result = client.ok({**job, "at": [[x, 0] for x in range(14)]})["results"][0]
    assert result["values"] == [254, 120, 255, 253, 120, 0, 0, 0, 253, 120, 120, 0, 0, 254]
    assert [link["name"] for link in result["links"]] == ["a", "b"]


@seeded
def test_fast_fields_arrive_with_little_excess(client, seed):
    is_even = seed % 4 != 3
    width, height = (330, 70) if is_even else (2900, 12)  # more than is solved exactly
    walls = [0, 0.03, 0.1][seed % 3]
    ground = Terraces(client, seed, (width, height), [1] if is_even else [1, 1, 2, 9], walls)
    if seed % 5 > 2:
        ground.add_links(ground.random.choice([3, 30]))
    goals = ground.random.sample(ground.free, 1 + 2 * (seed % 2) * is_even)
    query = {"to_any": goals, "bias": [0, 7, 60][: len(goals)]}
    least = ground.read("flat", query, "cost", mode="exact")
    query["to_any"] = list(map(ground.raised, goals))
    bounds, ways = ground.from_above(query, "cost"), ground.from_above(query, "direction")
    for at, way, bound in zip(ground.positions, ways, bounds):
        assert (way == 255) == (bound == math.inf) and (way != 8 or at in goals), at
        if way not in (8, 255):
            x, y = ground.exits[at] if way == 9 else plus(at, STEPS[way])
            assert (x, y) in ground.floor_of and bounds[y * width + x] < bound - 0.99, at
    assert [cost == math.inf for cost in bounds] == [cost == math.inf for cost in least]
    excess = [bound / cost for bound, cost in zip(bounds, least) if 0 < cost < math.inf]
    assert 0.9999 < min(excess) and max(excess) < 1.3 and sum(excess) <= 1.04 * len(excess)
    at = ground.random.choices(range(len(ways)), k=300)
    job = {"op": "field", "world": "w", "queries": [query]}
    sampled = client.ok({**job, "at": [ground.raised(ground.positions[i]) for i in at]})
    assert sampled["results"][0]["values"] == [ways[i] for i in at]


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_the_top_of_a_tall_stack(client, mode):
    """A corridor runs south on floor 62, and on over a ramp on floor 63."""
    corridor = [
        {"do": "paint", "rect": [3, 1000, 1, 500], "floor": 62, "terrain": 1},
        {"do": "paint", "rect": [3, 1500, 1, 500], "floor": 63, "terrain": 1},
        {"do": "ramp", "name": "stair", "edges": [[[3, 1499, 62], [3, 1500, 63]]]},
    ]
    size = {"width": 40, "height": 2000, "floors": 64}
    client.ok({"op": "world.create", "world": "w", **size, "fill": 0, "changes": corridor})
    at = [[3, 1000, 62], [3, 1499, 62], [3, 1500, 63], [3, 1999, 63], [3, 1500, 62]]

    def ask(query, **fields):
        job = {"op": "field", "world": "w", "mode": mode, "queries": [query], "at": at}
        return client.ok({**job, **fields})

    def values(query, **fields):
        return ask(query, **fields)["results"][0]["values"]

    assert ask({"to": at[3]})["ramps"] == [[1, 1 << 2, 63], [2, 1 << 6, 62]]
    assert values({"to": at[3]}) == [2, 2, 2, 8, 255]
    assert values({"to": at[0]}, format="heading") == [254, 180, 180, 180, 255]
    assert values({"to": at[3]}, format="cost") == [999, 500, 499, 0, None]
    assert values({"to": [9, 1999, 0]}, partial=True) == [2, 2, 2, 8, 255]
    flight = {"away_from": [3, 1498, 62], "distance": 10}
    assert values(flight, format="cost") == [0, 9, 8, 0, None]
    flight["away_from"] = [3.5, 1498.75, 62]
    at[:] = [[x + 0.5, y + 0.5, floor] for x, y, floor in at]
    assert values(flight, format="cost", coordinates="world") == [0, 10, 9, 0, None]
