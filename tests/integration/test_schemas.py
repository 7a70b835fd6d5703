"""The JSON Schemas, against what the service takes and gives."""

import json
import pathlib
import random
import re

import pytest
from jsonschema import Draft7Validator
from simulated import Simulation
from simulated_floors import FloorSimulation

DOCS = pathlib.Path(__file__).parents[2] / "docs"
REQUEST, REPLY = (
    json.loads((DOCS / "schemas" / f"{name}.schema.json").read_text())
    for name in ("request", "reply")
)
REQUESTS, REPLIES = Draft7Validator(REQUEST), Draft7Validator(REPLY)

CHANGES = [
    {"do": "paint", "circle": [5, 5, 1.5], "terrain": 0},
    {"do": "paint", "line": [[7, 7]], "terrain": 1},
    {"do": "profile", "name": "ram", "costs": {"9": 0}, "size": 2, "wall_margin": 1},
    {"do": "profile", "name": "ram", "diagonal": "never", "charge": "mean", "tags": ["red"]},
    {"do": "area", "name": "a", "rect": [3, 0, 1, 2], "block": True, "gate": True, "only": []},
    {"do": "area", "name": "a", "cells": [[3, 3]], "cost": 1, "penalty": 0, "except": ["red"]},
    {"do": "area", "name": "a", "polygon": [[3, 3]], "stop": True},
    {"do": "link", "name": "l", "from": [0, 0], "to": [7, 0], "cost": 0.5, "both_ways": True},
    {"do": "fence", "name": "f", "edges": [[[0, 0], [0, 1]]]},
    {"do": "paint", "cells": [[7, 7]], "floor": 1, "height": 2.5},
    {"do": "ramp", "name": "r", "edges": [[[7, 7, 0], [7, 8, 1]]], "only": ["red"]},
    {"do": "switch", "name": "a", "active": False},
    {"do": "remove", "name": "a"},
]
CREATE = {"op": "world.create", "world": "w", "width": 9, "height": 9, "fill": 1, "replace": True}
CREATE.update(floors=2, heights=True, up="z")
EDITS = [
    {**CREATE, "grid": "square", "origin": [0, 0], "ttl_ms": 10**6, "changes": CHANGES[4:5]},
    {"op": "world.fork", "world": "copy", "from": "w", "replace": True, "once": "token"},
    {"op": "world.delete", "world": "copy", "if_version": "1-0"},
    {"op": "partition.configure", "level": 1, "max_side": 8192, "field_ttl_ms": 30000},
    {"op": "world.edit", "world": "w", "changes": []},
]


def jobs_about(a, b, **common):
    """Every job, with every field of its own."""
    pair = {"from": a, "to": b}
    flee = {"from": a, "away_from": b, "distance": 3, "variation": 1}
    several = {"to_any": [b], "within": 1.5}
    unit = {"at": a, "size": 1, "speed": 2, "role": 1}
    agents = [{"at": a, "to": b, "velocity": [1, 0]}, {"at": b, "wish": [0, 1]}]
    zone = {"rect": [*a, 2, 2], "radius_scale": 0.5, "avoid": False}
    jobs = [
        dict(op="path", queries=[pair], mode="exact", partial=True, escape=True, max_cost=40),
        dict(op="path", queries=[flee, {"from": a, **several}], turn_cost=1, variation=2),
        dict(op="path", queries=[pair], output="smooth", turn_radius=1),
        dict(op="path", queries=[pair], mode="any_angle", output="cost", turn_cost=0),
        dict(op="reach", queries=[pair]),
        dict(op="field", queries=[several], mode="fast", partial=True, region=[*a, 2, 2]),
        dict(op="field", queries=[{"to": b}], format="cost", at=[a]),
        dict(op="matrix", sources=[a], targets=[b], mode="exact"),
        dict(op="range", queries=[{"from": a, "max_cost": 2}]),
        dict(op="nearest", queries=[{"at": a, "reachable_from": b}]),
        dict(op="random", queries=[{"from": a, "radius": 4, "seed": 7}]),
        dict(op="sight", queries=[pair]),
        dict(op="check", queries=[{"path": [a, b]}]),
        dict(op="formation", units=[unit], to=b, facing=[1, 0], shape="line", width=9, gap=1),
        dict(op="steer", agents=agents, zones=[zone], radius=0.3, time_step=0.2, neighbours=4),
        dict(op="steer", agents=[], horizon=1, wall_horizon=1, range=3, max_speed=2, within=1),
        dict(op="regions", at=[a]),
        dict(op="terrain", region=[*a, 3, 3], costs=True, portals=True),
        dict(op="info", profile="default", after="0-0", deadline_ms=10**6),
    ]
    listing = dict(op="worlds", prefix="", cursor="a", limit=1)
    return [{"world": "w", **job, **common} for job in jobs] + [listing]


def undescribed(value, schema):
    """The fields of a reply that its schema does not name. Clients must allow them, so only
    this notices a schema that has fallen behind."""
    if "$ref" in schema:
        return undescribed(value, REPLY["definitions"][schema["$ref"].split("/")[-1]])
    if isinstance(value, list) and isinstance(schema.get("items"), dict):
        return [field for item in value for field in undescribed(item, schema["items"])]
    if not isinstance(value, dict):
        return []
    known = {**(REPLY["definitions"]["ok"] if "allOf" in schema else {}).get("properties", {})}
    known.update(schema.get("properties", {}))
    nested = [undescribed(value[key], known[key]) if key in known else [key] for key in value]
    return sum(nested, [])


def exchange(client, request, data=None):
    request = json.loads(json.dumps(request))
    REQUESTS.validate(request)
    reply = client.ask(request, data)
    REPLIES.validate(reply)
    own = {"$ref": "#/definitions/" + (request["op"] if reply["status"] == "ok" else "error")}
    Draft7Validator({**own, "definitions": REPLY["definitions"]}).validate(reply)
    assert undescribed(reply, own) == []
    return reply


def test_they_are_schemas_and_name_every_op(client):
    Draft7Validator.check_schema(REQUEST)
    Draft7Validator.check_schema(REPLY)
    messages = [client.error({"op": op})["message"] for op in ("?", "?.?")]
    ops = [op for message in messages for op in message.split("one of: ")[1].split()]
    assert sorted(ops) == sorted(choice["$ref"].split("/")[-1] for choice in REQUEST["anyOf"])
    for op in ops:
        fields = client.error({"op": op, "?": 1})["message"].split("one of: ")[1].split()
        assert set(fields) <= set(REQUEST["definitions"][op]["properties"])
        assert op in REPLY["definitions"]


def test_a_validator_names_the_wrong_field():
    edit = {"op": "world.edit", "world": "w", "changes": [{**CHANGES[0], "terrain": 256}]}
    assert ["changes", 0, "terrain"] in [list(e.path) for e in REQUESTS.iter_errors(edit)]


@pytest.mark.parametrize("seed, grid", enumerate(["square", "odd-r", "even-q"]))
def test_simulated_worlds(client, seed, grid):
    simulation = Simulation(random.Random(seed), grid)
    since = exchange(client, *simulation.create())["version"]
    changed = dict(op="diff", world="w", since=since, changes=[simulation.profile("default")])
    assert exchange(client, changed)["status"] == "ok"
    for profile in ["default", "unit"] * 2:
        for job in jobs_about(simulation.cell(), simulation.cell(margin=4), profile=profile):
            assert exchange(client, job).get("error", {}).get("code") in (None, "unsupported")


def test_a_simulated_world_of_floors(client):
    simulation = FloorSimulation(0)
    exchange(client, *simulation.create())
    a, b = simulation.spot(), simulation.spot()
    jobs = [dict(op=op, queries=[{"from": a, "to": b}]) for op in ("path", "reach", "sight")]
    jobs += [
        dict(op="field", queries=[{"to": b}], floor=1),
        dict(op="range", queries=[{"from": a, "max_cost": 9}]),
        dict(op="nearest", queries=[{"at": a}]),
        dict(op="regions", at=[a]),
        dict(op="terrain", floor=a[2], ramps=True, portals=True),
        dict(op="formation", units=[{"at": a}, {"at": b}], to=b),
        dict(op="info"),
    ]
    for coordinates in ("cells", "world"):
        for job in jobs:
            assert (
                exchange(client, {**job, "world": "w", "coordinates": coordinates})["status"]
                == "ok"
            )


def test_edits_and_errors(client, run, server, folder):
    requests = [*EDITS, {**EDITS[-1], "changes": CHANGES}, {"op": "info", "world": "gone"}]
    codes = [exchange(client, request).get("error", {}).get("code") for request in requests]
    assert codes == [None, None, "version_conflict", None, None, None, "unknown_world"]
    for job in jobs_about([5, 5], [0, 0]) + jobs_about([0, 0], [99, 0]):
        exchange(client, job)
    exchange(client, {"op": "terrain", "world": "w", "floor": 1, "heights": True})
    run("save", "saved", "--redis", server.url)
    restore = {"op": "partition.restore", "replace": True}
    assert exchange(client, restore, (folder / "saved").read_bytes())["restored"] == 2


def test_a_damaged_reply_is_not_valid(client):
    client.ok(CREATE)
    reply = client.ok(jobs_about([0, 0], [4, 4])[0])
    for damage in [{"results": [{"status": "found"}]}, {"version": 1}, {"status": "error"}]:
        assert not REPLIES.is_valid({**reply, **damage})
    assert REPLIES.is_valid({**reply, "from_a_later_release": 1})


def mutations(value):
    """The value with one thing in it wrong, or at least different."""
    yield None
    if isinstance(value, dict):
        yield {**value, "typo": 1}
        for key in value:
            yield {other: value[other] for other in value if other != key}
            yield from ({**value, key: changed} for changed in mutations(value[key]))
    elif isinstance(value, list):
        yield from ([], value + value[-1:])
        for changed in mutations(value[-1]) if value else []:
            yield [*value[:-1], changed]
    elif isinstance(value, bool):
        yield from (1, not value)
    elif isinstance(value, str):
        yield "a b"
    else:
        yield from (-1, 0.5, 2**40)


# These depend on the world or on the entry's data, which a schema cannot see.
NOT_OF_FORM = re.compile(
    r"data: |\S+: a shape lies on|"
    r"region: none|floor: the world|changes\[\d+\]: (?!expected|an area needs)"
)


def test_the_schema_refuses_exactly_the_forms_that_the_service_refuses(client):
    client.ok(EDITS[0])
    requests = [m for request in jobs_about([0, 0], [4, 4]) + EDITS for m in mutations(request)]
    requests += [
        {"op": "info", "world": "w", "changes": [m]} for c in CHANGES for m in mutations(c)
    ]
    requests = [request for request in requests if request]
    refusals = 0
    for request in requests:
        error = client.ask(request).get("error", {})
        is_refused = error.get("code") in ("bad_request", "too_large")
        if not (is_refused and NOT_OF_FORM.match(error["message"])):
            assert REQUESTS.is_valid(request) != is_refused, (request, error)
            refusals += is_refused
    assert 500 < refusals < len(requests) - 100
