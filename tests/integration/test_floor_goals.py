"""Areas, choices, partial paths and sight on several floors, against floor_model.py."""

import math

import pytest
from floor_model import FloorUnit, as_cell
from test_floors import SEEDS, Trial, close

seeded = pytest.mark.parametrize("seed", range(SEEDS))


def marked(trial, query, centre, reach, **fields):
    """The places near a position, on any floor, at which a field's goal is met."""
    near = set(trial.grid.around(centre[:2], reach))
    at = [cell for cell in trial.world.cells if cell[:2] in near]
    field = trial.ask("field", [query], mode="exact", at=list(map(trial.written, at)), **fields)[0]
    return {cell for cell, way in zip(at, field.get("values", [])) if way == 8}


def assert_ends_among(trial, unit, query, surely, possibly, **fields):
    """Paths are found from the rim of a goal, so they are tested apart from fields."""
    if trial.start not in unit.cost:
        return
    costs = unit.costs([trial.start])
    query = {"from": trial.written(trial.start), **query}
    result = trial.ask("path", [query], mode="exact", **fields)[0]
    least = min((costs[place] for place in surely if place in costs), default=math.inf)
    assert result.get("cost", math.inf) <= least * (1 + 1e-5) + 1e-4, (query, result)
    assert "path" not in result or as_cell(result["path"][-1]) in possibly, (query, result)


def beside_ramp(trial):
    edges = [edge for edges in trial.simulation.ramps.values() for edge in edges]
    ends = [end for edge in edges for end in edge if end[:2] in trial.world.positions]
    return trial.random.choice(ends or trial.free)


def touching(unit, cell):
    """The open cells that a step from this one could lead to."""
    sides = unit.sides
    for position in unit.grid.around(cell[:2], 1 if unit.grid.is_hex else 1.5):
        step = position[0] - cell[0], position[1] - cell[1]
        if step == (0, 0):
            continue
        if unit.grid.is_hex or 0 in step:
            yield sides.beyond(cell, position, barred=sides.fenced)
        elif unit.rules.get("diagonal") != "never":
            corner = sides.corner(cell, step, sides.fenced)
            if corner and unit.open & {corner[0], corner[2]}:
                yield corner[1]


@seeded
@pytest.mark.parametrize("kind", ["inside", "beside", "within"])
def test_to_area(client, seed, kind):
    trial = Trial(client, seed)
    x, y, floor = beside_ramp(trial)
    side = trial.random.choice([1, 2, 4])
    area = {"do": "area", "name": "goal", "rect": [x - side // 2, y - side // 2, side, side]}
    area.update(trial.simulation.on_floor(floor))
    area.update({"block": True} if kind == "beside" else {"penalty": 1})
    trial.world.apply([area])
    changes = {"changes": trial.fields.get("changes", []) + [area]}
    unit, cells = FloorUnit(trial.world, trial.fields["profile"]), trial.world.shape(area)
    query = {"to_area": "goal"}
    if kind == "within":
        query["within"] = radius = trial.random.choice([1, 3])
        sides = [(c, at) for c in cells for at in trial.grid.around(c[:2]) if at != c[:2]]
        rim = {c for c, at in sides if unit.sides.beyond(c, at) not in {None, *cells}}
        surely = set().union(*(unit.places_within(c, radius, strict=True) for c in rim))
        possibly = set().union(*(unit.places_within(c, radius) for c in cells))
    else:
        if kind == "beside":
            cells = {there for cell in cells for there in touching(unit, cell)}
        surely = possibly = {p for p in unit.cost if not cells.isdisjoint(unit.covers(p))}
    assert surely <= marked(trial, query, (x, y), 12, **changes) <= possibly, area
    assert_ends_among(trial, unit, query, surely, possibly, **changes)


@seeded
def test_a_long_range_and_sight_agree_with_single_lines(client, seed):
    """The cells of a goal come from beams, and `sight` walks one line."""
    trial = Trial(client, seed)
    trial.fields["profile"], unit = "default", FloorUnit(trial.world)
    free = list(unit.cost)
    for goal in [c for c in (beside_ramp(trial) for _ in range(6)) if c in unit.cost][:2]:
        query = {"to": trial.written(goal), "within": 200}
        lines = trial.ask("sight", [trial.pair(cell, goal) for cell in free])
        seen = {cell for cell, line in zip(free, lines) if line["clear"]}
        assert marked(trial, {**query, "sight": True}, goal, 110) == seen, goal
        in_range = marked(trial, query, goal, 110)
        for cell in trial.random.sample(free, min(len(free), 60)):
            assert (cell in in_range) == (unit.sides.distance(cell, goal) < math.inf), (goal, cell)


@seeded
def test_to_any_with_bias(client, seed):
    trial = Trial(client, seed)
    goals = [beside_ramp(trial), *trial.places(3)]
    bias = [trial.random.choice([0, 5, 30]) for _ in goals]
    query = {"from": trial.written(trial.start), "to_any": list(map(trial.written, goals))}
    result = trial.ask("path", [{**query, "bias": bias, "within": 3}], mode="exact")[0]
    places = [trial.unit.places_within(goal, 3) & trial.costs.keys() for goal in goals]
    totals = [trial.costs[place] + extra for own, extra in zip(places, bias) for place in own]
    assert result["status"] == ("found" if totals else "unreachable")
    if totals:
        assert as_cell(result["path"][-1]) in places[result["goal"]]
        assert result["cost"] + bias[result["goal"]] == close(min(totals))


def detours(unit, goal):
    """The shortest straight lines from the goal to the end of each ramp edge, by way of others."""
    shift = unit.body.anchor[0]
    edges = [
        ((a[0] - shift, a[1] - shift, a[2]), (b[0] - shift, b[1] - shift, floor))
        for (a, b), floor in unit.sides.leads_to.items()
        if floor is not None
    ]
    edges = [edge for edge in edges if all(end[:2] in unit.world.positions for end in edge)]
    lengths, waiting = {}, {goal: 0}
    while waiting:
        cell = min(waiting, key=waiting.get)
        lengths[cell] = waiting.pop(cell)
        for a, b in edges:
            if a[2] == cell[2] and b not in lengths:
                length = lengths[cell] + unit.grid.distance(cell[:2], a[:2]) + 1
                waiting[b] = min(waiting.get(b, math.inf), length)
    return lengths


@seeded
def test_partial(client, seed):
    trial = Trial(client, seed, size=(36, 20))
    unit, apart = trial.unit, lambda a, b: trial.grid.distance(a[:2], b[:2])
    spots = [(*trial.simulation.cell(), floor) for floor in range(trial.world.floors)]
    spots += [trial.simulation.spot() for _ in range(12)]
    for goal in [spot for spot in spots if spot not in trial.costs][-4:]:
        result = trial.ask("path", [trial.pair(trial.start, goal)], mode="exact", partial=True)[0]
        end, ways = as_cell(result["path"][-1]), detours(unit, goal)
        assert result["status"] == "partial" and result["cost"] == close(trial.costs[end])

        def shortfall(place):
            if unit.sides.distance(unit.anchor(place), unit.anchor(goal)) < math.inf:
                return apart(place, goal)
            lengths = (n + apart(cell, place) for cell, n in ways.items() if cell[2] == place[2])
            return min(lengths, default=math.inf)

        found = shortfall(end)
        nearer = [place for place in trial.costs if apart(place, goal) < found]
        nearer.sort(key=lambda place: (place[2] != end[2], apart(place, end)))
        rivals = nearer[:30] + trial.random.sample(nearer, min(len(nearer), 40))
        assert all(shortfall(place) >= found - 1e-6 for place in rivals), (goal, result)
        if found == math.inf:
            assert apart(end, goal) == min(apart(place, goal) for place in trial.costs)


def two_houses(client):
    """A street with two houses. Each has stairs eastwards, and a door at its west end."""
    changes = [{"do": "paint", "rect": [0, 0, 60, 9], "terrain": 1}]
    for name, x in (("west", 5), ("east", 35)):
        changes += [
            {"do": "paint", "rect": [x, 2, 12, 5], "terrain": 0},
            {"do": "paint", "rect": [x, 4, 4, 1], "terrain": 1},
            {"do": "paint", "rect": [x + 4, 3, 7, 3], "terrain": 1, "floor": 1},
            {"do": "ramp", "name": name, "edges": [[[x + 3, 4, 0], [x + 4, 4, 1]]]},
        ]
    client.create("w", 60, 9, floors=3, fill=0, changes=changes)

    def ask(op, query, changes=(), **fields):
        job = {"op": op, "world": "w", "queries": [query], "changes": changes, **fields}
        return client.ok(job)["results"][0]

    return ask


def test_a_unit_waits_at_the_door_and_not_upstairs_in_another_house(client):
    ask, query = two_houses(client), {"from": [30, 0, 0], "to": [14, 4, 1]}
    for door, end in [([7, 4, 0], [6, 4, 0]), ([11, 3, 1], [10, 4, 1])]:
        rect = [*door[:2], 1, 3 if door[2] else 1]
        shut = {"do": "area", "name": "door", "rect": rect, "floor": door[2], "block": True}
        result = ask("path", query, [shut], partial=True)
        assert (result["status"], result["path"][-1]) == ("partial", end)
    assert ask("path", {**query, "to": [25, 4, 2]}, partial=True)["path"][-1] == [25, 4, 0]


def test_an_archer_is_in_range_up_the_stairs_but_not_through_the_ceiling(client):
    ask = two_houses(client)
    result = ask("path", {"from": [11, 1, 0], "to": [11, 4, 1], "within": 4})
    assert result["path"][-1] == [7, 4, 0]


def test_what_a_line_hits(client):
    ask = two_houses(client)

    def hit(start, end, changes=()):
        return ask("sight", {"from": start, "to": end}, changes).get("hit")

    assert hit([5, 4, 0], [12, 4, 1]) is None
    assert hit([5, 4, 0], [12, 4, 0]) == [12, 4, 1]
    assert hit([5, 4, 0], [20, 4, 1]) == [16, 4, 1]
    hall = {"do": "paint", "rect": [9, 4, 3, 1], "terrain": 1}
    assert hit([11, 4, 0], [5, 4, 0], [hall]) == [8, 4, 0]
    for floor, wanted in enumerate([[9, 4, 1], [9, 4, 1], None]):
        gate = {"do": "fence", "name": "gate", "edges": [[[8, 4], [9, 4]]], "opaque": True}
        assert hit([5, 4, 0], [12, 4, 1], [{**gate, "floor": floor}]) == wanted


def test_nearest_takes_another_floor_if_nothing_is_in_range(client):
    ask = two_houses(client)
    assert ask("nearest", {"at": [25, 4, 2]})["cell"] == [25, 4, 0]
    assert ask("nearest", {"at": [9, 4, 2], "reachable_from": [0, 0, 0]})["cell"] == [9, 4, 1]


@seeded
def test_positions_in_range_agree_with_single_lines(client, seed):
    """In world coordinates a goal is a point, which need not be a centre."""
    trial = Trial(client, seed, grid="square")
    trial.fields["profile"], unit = "default", FloorUnit(trial.world)
    if "changes" in trial.fields:
        client.ok({"op": "world.edit", "world": "w", "changes": trial.fields.pop("changes")})
    for x, y, floor in [c for c in (beside_ramp(trial) for _ in range(6)) if c in unit.cost][:2]:
        eye = trial.written((x + 0.25, y + trial.random.choice([0.25, 0.61]), floor))
        near = [(i + 0.5, j + 0.5, f) for i, j, f in unit.cost if math.dist((i, j), (x, y)) < 14]
        at = list(map(trial.written, near))
        lines = trial.ask("sight", [{"from": c, "to": eye} for c in at], coordinates="world")
        query = {"to": eye, "within": 12, "sight": True}
        field = trial.ask("field", [query], mode="exact", at=at, coordinates="world")[0]
        for point, line, way in zip(at, lines, field["values"]):
            assert (way == 8) == (line["clear"] and math.dist(point[:2], eye[:2]) <= 12), point
