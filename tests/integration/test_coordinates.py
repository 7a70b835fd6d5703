"""Jobs in world coordinates. On cells' centres each must equal the same job in cells, scaled."""

import itertools
import json
import math
import random
import struct

import pytest
from simulated import Simulation
from test_schemas import REPLIES, REQUESTS, exchange

WORLD = {"world": "w", "coordinates": "world"}
LINE_SPACING = math.sqrt(3) / 2


class Frame:
    """From cells to the game's units, for a unit of some size."""

    def __init__(self, grid, cell_size, offset, size=1):
        self.grid, self.cell_size, self.offset = grid, cell_size, offset
        self.inset = (size - 1) / 2 if grid == "square" else 0

    def length(self, cells):
        return None if cells is None else cells * self.cell_size

    def point(self, point, inset=0):
        return [self.offset[i] + (point[i] + inset) * self.cell_size for i in (0, 1)]

    def spot(self, cell, inset=0):
        if self.grid == "square":
            return self.point(cell, 0.5 + inset)
        order = 1 if self.grid.endswith("r") else -1
        along, line = cell[::order]
        shift = line % 2 * (0.5 if self.grid.startswith("odd") else -0.5)
        return self.point([along + shift, line * LINE_SPACING][::order])

    def unit(self, cell):
        return self.spot(cell, self.inset)

    def rect(self, rect, inset=0):
        return self.point(rect, inset) + [self.length(side) for side in rect[2:]]


def each(convert):
    return lambda items: [convert(item) for item in items]


def converted(value, rules):
    """Applies rules[key] to each field that has one, at any depth."""
    if isinstance(value, list):
        return [converted(item, rules) for item in value]
    if not isinstance(value, dict):
        return value
    return {k: rules[k](v) if k in rules else converted(v, rules) for k, v in value.items()}


def rules_for(job, frame):
    """For the request, and for the reply."""
    length, unit, op = frame.length, frame.unit, job["op"]
    lengths = "within distance max_cost turn_cost turn_radius radius max_speed range speed gap"
    asked = {key: length for key in lengths.split() + ["width"]}
    asked |= {key: unit for key in ("from", "to", "at", "reachable_from")}
    asked |= {key: each(unit) for key in ("to_any", "sources", "targets", "path", "bias")}
    asked |= {"away_from": each(frame.spot), "bias": each(length)}
    given = {"cost": length, "cell": unit, "path": each(unit)}
    if op == "path" and (job["output"] == "smooth" or job.get("mode") == "any_angle"):
        given["path"] = each(lambda point: frame.point(point, frame.inset))
    if op == "field":
        asked |= {"at": each(unit), "region": lambda rect: frame.rect(rect, frame.inset)}
        given |= {"at": unit, "to": unit, "region": asked["region"]}
        if "within" in job["queries"][0]:
            asked["to"] = frame.spot
        if job.get("format") == "cost":
            given["values"] = each(length)
    if op == "regions":
        asked["at"] = each(unit)
    if op == "matrix":
        given["costs"] = each(each(length))
    if op == "range":
        given["cells"] = each(lambda cell: unit(cell[:2]) + [length(cell[2])])
    if op == "sight":
        asked |= {"from": frame.spot, "to": frame.spot}
        given["hit"] = frame.spot
    if op == "terrain":
        asked["region"] = given["region"] = frame.rect
        given["portals"] = each(frame.spot)
    if op == "formation":
        marks = each(lambda mark: [length(mark[0])] + frame.point(mark[1:]))
        asked["to"] = frame.spot
        given |= {"slot": unit, "join": marks, "leave": marks, "behind": length, "lag": length}
        given |= {"speed": length, "goal": frame.point}
        given |= {"left": frame.point, "right": frame.point, "distance": length}
        given["timetable"] = each(lambda row: [row[0], length(row[1])])
    if op == "steer":
        asked |= {"at": frame.point, "to": frame.point, "rect": frame.rect}
        asked["velocity"] = asked["wish"] = given["velocity"] = each(length)
        given["radius"] = length
    return asked, given


def assert_close(expected, got, tolerance, place):
    """`got` may have more fields."""
    if isinstance(expected, dict):
        for key in expected.keys() - {"id", "key", "cache_hits"}:
            assert key in got, (place, key, expected, got)
            assert_close(expected[key], got[key], tolerance, f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(expected) == len(got), (place, expected, got)
        for i, pair in enumerate(zip(expected, got)):
            assert_close(*pair, tolerance, f"{place}[{i}]")
    elif isinstance(expected, float):
        assert got is not None and abs(expected - got) <= tolerance, (place, expected, got)
    else:
        assert expected == got, place


def every_job(cells, is_square, size):
    a, b, c, d = cells[:4]
    pairs = [{"from": start, "to": end} for start, end in zip(cells, cells[1:])]
    several = {"to_any": [b, c, d], "bias": [30, 0, 2.5]}
    jobs = [
        dict(op="path", queries=pairs, output="smooth"),
        dict(op="path", queries=pairs, output="smooth", mode="exact", turn_radius=2),
        dict(op="path", queries=pairs, output="waypoints", turn_cost=3, max_cost=70),
        dict(op="path", queries=[{"from": a, **several}], output="cells", partial=True),
        dict(op="path", queries=pairs, output="cost", mode="exact"),
        dict(op="reach", queries=pairs),
        dict(op="sight", queries=pairs),
        dict(op="field", queries=[several], format="cost", at=cells),
        dict(op="field", queries=[{"to": b}], at=cells, mode="exact"),
        dict(op="matrix", sources=cells[:3], targets=cells),
        dict(op="range", queries=[{"from": a, "max_cost": 6}]),
        dict(op="nearest", queries=[{"at": cell, "reachable_from": a} for cell in cells]),
        dict(op="random", queries=[{"from": a, "radius": 5, "seed": n} for n in range(6)]),
        dict(op="regions", at=cells),
        dict(op="info"),
    ]
    if not is_square:
        return jobs
    units = [{"at": a, "speed": 2}, {"at": c}, {"at": d, "role": 1}]
    jobs += [
        dict(op="field", queries=[{"to": b}], region=[a[0], a[1], 9, 7]),
        dict(op="terrain", region=[a[0] - 20, a[1] - 20, 50, 45], costs=True, portals=True),
        dict(op="formation", units=units, to=b, facing=[1, 2]),
        dict(op="formation", units=units, to=a, gap=3, width=2),
    ]
    agents = [
        {"at": [a[0] + 0.5, a[1] + 0.5], "to": [b[0] + 0.5, b[1] + 0.5], "velocity": [1, 0]},
        {"at": [a[0] + 1.5, a[1] + 0.5], "wish": [-9, 0.25], "radius": 0.25},
        {"at": [c[0] + 0.5, c[1] + 0.5], "to": [c[0] + 2.5, c[1] + 0.5], "within": 3},
    ]
    zones = [{"rect": [*a, 1, 1], "radius_scale": 0.5}]
    # Steering takes no larger unit. The rest measure from the unit's centre in the plane, which
    # is the distance in cells only for a unit of one square.
    for_one_square = [
        dict(op="field", queries=[{"to": b, "within": 3}], at=cells, mode="exact"),
        dict(op="field", queries=[{"away_from": [b, c], "distance": 9}], at=cells, format="cost"),
        dict(op="steer", agents=agents),
        dict(op="steer", agents=agents, zones=zones, radius=0.3, max_speed=4, range=2),
    ]
    return jobs + (for_one_square if size == 1 else [])


@pytest.mark.parametrize(
    "grid, size, cell_size, offset",
    [
        ("square", 1, 32, [100, -7.5]),
        ("square", 2, 0.01, [5_000_000, -5_000_000]),
        ("square", 3, 0.3, [0.1, 0]),
        ("odd-r", 1, 0.1, [3, 4]),
        ("even-r", 2, 64, [0, 0]),
        ("odd-q", 1, 1, [0, 0]),
        ("even-q", 1, 2.5, [-1000, 77]),
    ],
)
def test_every_job_is_that_in_cells_scaled(client, grid, size, cell_size, offset):
    simulation = Simulation(random.Random(f"{grid}{size}"), grid)
    simulation.has_links = True
    body, data = simulation.create()
    body["changes"][0]["size"] = size
    data = bytes(cost or (size > 1 and i % 16 > 0) for i, cost in enumerate(data))
    client.ok({**body, "cell_size": cell_size, "offset": offset}, data)
    common = {"world": "w", "profile": "unit"}
    found = client.ok({"op": "nearest", **common, "queries": [{"at": simulation.cell()}]})
    picks = [{"from": found["results"][0]["cell"], "seed": n} for n in range(8)]
    cells = [r["cell"] for r in client.ok({"op": "random", **common, "queries": picks})["results"]]
    cells.append([-500, 900])
    if size == 1:  # a larger unit is placed beside a cell that it does not fit
        cells += [list(simulation.cell()) for _ in range(8)]
    frame = Frame(grid, cell_size, offset, size)
    for job in every_job(cells, grid == "square", size):
        asked, given = rules_for(job, frame)
        expected = converted(client.ok({**job, **common}), given)
        got = client.ok({**converted(job, asked), **common, **WORLD})
        assert_close(expected, got, 2e-5 * cell_size + 1e-5 * (cell_size >= 1), job["op"])


def create(client, cell_size=32, offset=(100, 0), **fields):
    body = {"op": "world.create", "world": "w", "width": 20, "height": 12, "fill": 1}
    wall = {"do": "paint", "rect": [9, 0, 2, 8], "terrain": 0}
    wide = {"do": "profile", "name": "wide", "size": 2}
    body |= {"cell_size": cell_size, "offset": offset, "changes": [wall, wide], "replace": True}
    client.ok({**body, **fields})
    return Frame(fields.get("grid", "square"), cell_size, offset)


@pytest.mark.parametrize("grid", ["square", "odd-r"])
def test_a_path_has_exactly_the_ends_that_were_given(client, grid):
    for cell_size, offset in [(0.01, 0), (1, 5e6), (0.01, 5e6), (1e-6, 0.1)]:
        check_ends(client, grid, cell_size, offset)


def check_ends(client, grid, cell_size, offset):
    frame, chance = create(client, cell_size, [offset, -offset], grid=grid), random.Random(1)

    def position(left):
        return frame.point([left + 7 * chance.random(), 1 + 7 * chance.random()])

    queries = [{"from": position(1), "to": position(11.6)} for _ in range(10)]
    queries += [{"from": query["from"], "to_any": [[0, 1e9], query["to"]]} for query in queries]
    agile = {
        "do": "profile",
        "name": "agile",
        **({"diagonal": "corner"} if grid == "square" else {}),
    }
    client.ok({"op": "world.edit", "world": "w", "changes": [agile]})
    for profile, output in itertools.product(
        ["default", "wide", "agile"], ["smooth", "waypoints", "cells"]
    ):
        options = {"profile": profile, "output": output}
        results = client.ok({"op": "path", **WORLD, **options, "queries": queries})["results"]
        ends = [[query["from"], query.get("to") or query["to_any"][1]] for query in queries]
        assert [[result["path"][0], result["path"][-1]] for result in results] == ends
        paths = [{"path": result["path"]} for result in results]
        job = {"op": "check", **WORLD, "profile": profile}
        for result, check in zip(results, client.ok({**job, "queries": paths})["results"]):
            assert check["valid"], (options, result)
            assert check["cost"] == pytest.approx(result["cost"], rel=1e-4)


def test_a_bad_position_fails_only_its_own_query(client):
    create(client)
    for number in ["1e999", "-1e999", "null", "NaN", "-Infinity", "1e300", "-3e12", "1" + "0" * 20]:
        check_bad_position(client, number)


def check_bad_position(client, number):
    good, bad = [120.5, 20.25], ["BAD", 20]

    def ask(**job):
        text = json.dumps({**job, **WORLD}).replace('"BAD"', number)
        return client.ok(text)

    def statuses(**job):
        return [result["status"] for result in ask(**job)["results"]]

    pairs = [{"from": bad, "to": good}, {"from": good, "to": bad}, {"from": good, "to": good}]
    outside = ["out_of_bounds"]
    assert statuses(op="path", queries=pairs) == 2 * outside + ["found"]
    assert statuses(op="path", queries=[{"from": good, "to_any": [bad, good]}]) == ["found"]
    for op in ("reach", "sight"):
        assert statuses(op=op, queries=pairs) == 2 * outside + ["ok"]
    for op, query in [
        ("field", lambda at: {"to": at}),
        ("field", lambda at: {"to": at, "within": 64}),
        ("range", lambda at: {"from": at, "max_cost": 40}),
        ("nearest", lambda at: {"at": at}),
        ("random", lambda at: {"from": at}),
        ("check", lambda at: {"path": [good, at]}),
    ]:
        assert statuses(op=op, queries=[query(bad), query(good)]) == outside + ["ok"], op
    assert ask(op="matrix", sources=[bad, good], targets=[good])["costs"] == [[None], [0]]
    assert ask(op="regions", at=[bad, good])["at"] == [None, 0]
    assert statuses(op="formation", units=[{"at": bad}, {"at": good}], to=good) == outside + ["ok"]
    agents = [{"at": bad}, {"at": good, "to": bad}, {"at": [200, 100], "wish": [3, 0]}]
    steered = ask(op="steer", agents=agents)["results"]
    assert [result["status"] for result in steered] == 2 * outside + ["ok"]
    assert steered[2]["velocity"] == [3, 0]
    if number not in ("1e300", "-3e12"):
        assert steered[0]["velocity"] == [0, 0]


def test_errors_name_their_fields_and_limits_in_the_games_units(client):
    create(client)
    pair = {"from": [120, 20], "to": [130, 20]}
    for job, message in [
        (dict(op="steer", agents=[], radius=513), "radius: expected a number from 0.032 to 512"),
        (dict(op="steer", agents=[{"at": [0, 0], "wish": [None, 0]}]), "agents[0].wish[0]: exp"),
        (dict(op="path", queries=[{**pair, "within": math.nan}]), "queries[0].within: expected"),
        (dict(op="path", queries=[{**pair, "to": ["1", 2]}]), "queries[0].to: expected [x, y]"),
        (dict(op="terrain", region=[0, 0, -1, 5]), "region: expected [x, y, width, height]"),
        (dict(op="terrain", region=[0, 0, 100, 5]), "region: none of its cells"),
        (dict(op="info", coordinates="pixels"), "coordinates: expected one of: cells world"),
        (dict(op="info", typo=1), "typo: unknown field"),
        (dict(op="info", world="gone"), "gone"),
        (dict(op="reach", queries=[{**pair, "to": [math.nan, 0]}], coordinates="cells"), "JSON"),
    ]:
        assert message in client.error({**WORLD, **job})["message"]
    assert client.ok({"op": "worlds", "coordinates": "world"})["worlds"]


def test_rounding_error_moves_nothing_over_an_edge(client):
    create(client, 0.1, [0, 0])
    assert 0.3 / 0.1 < 3
    found = client.ok({"op": "nearest", **WORLD, "queries": [{"at": [0.3, 0.7]}]})
    assert found["results"][0]["cell"] == [0.35, 0.75]
    job = {"op": "field", **WORLD, "format": "cost", "at": [[0.35, 0.05], [0.45, 0.05]]}
    reply = client.ok({**job, "queries": [{"to": [0.05, 0.05], "within": 0.3}]})
    assert reply["results"][0]["values"] == [0, 0.1]
    terrain = client.ok({"op": "terrain", **WORLD, "region": [0.3, 0.7, 0.3, 0.1]})
    assert terrain["cell_region"] == [3, 7, 3, 1]


@pytest.mark.parametrize("grid", ["square", "odd-r", "even-q"])
def test_sight_follows_the_line_between_the_positions(client, grid):
    chance = random.Random(grid)
    walls = [[chance.randrange(12), chance.randrange(12)] for _ in range(14)]
    frame = create(client, grid=grid, changes=[{"do": "paint", "cells": walls, "terrain": 0}])
    ends = [[frame.point([chance.uniform(1, 9) for _ in "xy"]) for _ in "ab"] for _ in range(150)]
    job = {"op": "sight", **WORLD, "queries": [{"from": a, "to": b} for a, b in ends]}
    results = client.ok(job)["results"]
    angles = [i * math.pi / 3 + (math.pi / 6 if grid == "even-q" else 0) for i in range(3)]
    angles = [0, math.pi / 2] if grid == "square" else angles

    def entry(a, b, centre):
        """The share of the line at which it enters a cell: the slabs between opposite edges."""
        first, last = 0, 1
        for angle in angles:
            start, end = (
                (p[0] - centre[0]) * math.cos(angle) + (p[1] - centre[1]) * math.sin(angle)
                for p in (a, b)
            )
            shares = sorted((side - start) / (end - start) for side in (-16, 16))
            first, last = max(first, shares[0]), min(last, shares[1])
        return first if first < last else math.inf

    for (a, b), result in zip(ends, results):
        share, hit = min((entry(a, b, centre), centre) for centre in map(frame.spot, walls))
        assert result["clear"] == (share == math.inf)
        assert result["clear"] or result["hit"] == pytest.approx(hit, abs=1e-4)
    assert 20 < sum(result["clear"] for result in results) < 130


def test_all_jobs_place_a_unit_that_overlaps_a_wall_alike(client):
    frame = create(client)
    at, placed, goal = frame.point([8.6, 4.1]), frame.point([8, 4]), frame.point([2, 4])

    def ask(**job):
        return client.ok({**job, **WORLD, "profile": "wide"})

    def first(op, query, **job):
        return ask(op=op, queries=[query], **job)["results"][0]

    assert first("path", {"from": at, "to": goal})["path"][0] == at
    assert first("reach", {"from": at, "to": goal})["reachable"]
    assert first("range", {"from": at, "max_cost": 0})["cells"] == [placed + [0]]
    assert first("random", {"from": at, "radius": 0})["cell"] == placed
    assert first("nearest", {"at": at})["cell"] == placed
    assert first("field", {"to": goal}, format="cost", at=[at])["values"] == [6 * 32]
    cost = first("path", {"from": at, "to": goal}, output="cells")["cost"]
    assert ask(op="matrix", sources=[at], targets=[goal])["costs"] == [[cost]]
    assert ask(op="regions", at=[at])["at"] == [0]
    for profile, unit in [("wide", {"at": at}), ("default", {"at": at, "size": 2})]:
        job = {"op": "formation", **WORLD, "profile": profile, "units": [unit], "to": goal}
        assert client.ok(job)["results"][0]["join"][0][1:] == placed


@pytest.mark.parametrize("grid, size", [("square", 1), ("square", 2), ("even-q", 1)])
def test_a_stored_field_is_scaled_and_can_be_indexed(client, grid, size):
    create(client, grid=grid)
    frame = Frame(grid, 32, [100, 0], size)
    job = {"op": "field", "world": "w", "format": "cost", "profile": ["default", "wide"][size - 1]}
    at = frame.unit([5, 6])
    region = [at[0] - 70, at[1] - 40, 170, 90]
    reply = exchange(client, {**job, **WORLD, "region": region, "queries": [{"to": at}]})
    stored = reply["results"][0]
    x, y, columns, rows = stored["cell_region"]
    reply = client.ok({**job, "region": stored["cell_region"], "queries": [{"to": [5, 6]}]})
    costs, in_cells = (
        struct.unpack(f"<{columns * rows}f", client.redis.get(result["key"]))
        for result in (stored, reply["results"][0])
    )
    assert costs == tuple(32 * cost for cost in in_cells) and len(set(costs)) > 3
    own = Frame(stored["grid"], stored["cell_size"], stored["offset"])
    assert own.spot([5, 6]) == at and costs[(6 - y) * columns + 5 - x] == 0
    corner, size = stored["region"][:2], stored["region"][2:]
    assert all(
        corner[i] <= region[i] < region[i] + region[i + 2] <= corner[i] + size[i] for i in (0, 1)
    )
    if grid == "square":
        assert [(at[i] - corner[i]) // 32 for i in (0, 1)] == [5 - x, 6 - y]


def test_it_uses_the_frame_of_the_version_that_it_is_answered_on(client):
    create(client)
    old = client.ok({"op": "info", "world": "w"})["version"]
    job = {"op": "nearest", **WORLD, "queries": [{"at": [110, 10]}]}
    body = {"op": "world.create", "world": "w", "width": 9, "height": 9, "fill": 1, "replace": True}
    for cell_size in range(40, 60, 2):  # sent together, so that jobs may wait for their edits
        edit = client.send({**body, "cell_size": cell_size, "offset": [100, 0]})
        asked = client.send({**job, "deadline_ms": 60_000})
        assert client.wait(asked)["results"][0]["cell"] == [100 + cell_size / 2, cell_size / 2]
        client.wait(edit)
    assert client.ok({**job, "version": old})["results"][0]["cell"] == [116, 16]
    wall = {"do": "paint", "rect": [100, 0, 32, 64], "terrain": 0}
    what_if = client.ok({**job, "version": old, "changes": [wall]})
    assert what_if["results"][0]["cell"] == [148, 16]


def test_the_schemas(client):
    frame = create(client, 0.3, [0.1, 0])
    jobs = every_job([[1, 1], [15, 2], [3, 4], [5, 8]], True, 1)
    for job in jobs:
        request = {**converted(job, rules_for(job, frame)[0]), **WORLD}
        assert exchange(client, request)["coordinates"] == "world"
    job = {"op": "path", "world": "w", "queries": [{"from": [0.5, None], "to": [1, 1]}]}
    assert REQUESTS.is_valid({**job, **WORLD, "turn_radius": 1}) and not REQUESTS.is_valid(job)
    assert REPLIES.is_valid(client.ok({**job, **WORLD, "turn_radius": 1}))


@pytest.mark.parametrize("grid", ["square", "even-r"])
def test_the_command_line(client, run, server, folder, grid):
    frame = create(client, 32, [100, -64], grid=grid)
    start, goal = (",".join(map(repr, frame.spot(cell))) for cell in ([1, 1], [15, 2]))
    redis, in_world = ["--redis", server.url], ["--coordinates", "world"]

    def drawing(*words):
        return run(*words, "--draw", *redis).splitlines()[-12:]

    drawn = "".join(drawing("path", "w", start, goal, *in_world, "--png", "path.png"))
    in_cells = "".join(drawing("path", "w", "1,1", "15,2", "--output", "smooth"))
    assert (drawn.index("S"), drawn.index("G"), drawn.count("#")) == (21, 55, 16)
    # On hexes, rounding decides which side of an edge is marked.
    assert sum(a != b for a, b in zip(drawn, in_cells)) <= (0 if grid == "square" else 4)
    assert (folder / "path.png").read_bytes().startswith(b"\x89PNG")
    field = ["field", "w", "--format", "cost"]
    assert drawing(*field, goal, *in_world) == drawing(*field, "15,2")
    said = run("path", "w", "112.5,-3.25", "150,-20", *in_world, *redis)
    assert said == "found, cost 41.07082\n112.5,-3.25 150,-20\n"
    assert run("reach", "w", "112.5,3", "99999,0", *in_world, *redis) == "out_of_bounds\n"
    assert "--coordinates world" in run("path", "w", "1.5,1", "2,2", *redis, status=2)
