"""Floors in requests and replies. test_floors.py checks the answers against a model."""

import pytest

CREATE = {"op": "world.create", "world": "w", "width": 5, "height": 3, "floors": 2}
ROAD, DECK = [0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0, 0], [0] * 5 + [0, 1, 1, 1, 0] + [0] * 5
WEST = {"do": "ramp", "name": "west", "edges": [[[0, 1, 0], [1, 1, 1]]]}
EAST = {"do": "ramp", "name": "east", "edges": [[[3, 1, 1], [4, 1, 0]]]}


@pytest.fixture
def ask(client):
    """Asks about a bridge, which runs from west to east over a road."""
    client.ok({**CREATE, "cell_size": 2, "changes": [WEST, EAST]}, bytes(ROAD + DECK))

    def ask_one(op, query, **fields):
        return client.ok({"op": op, "world": "w", "queries": [query], **fields})["results"][0]

    return ask_one


@pytest.mark.parametrize("mode", ["fast", "exact"])
def test_units_cross_on_the_bridge_and_under_it(ask, mode):
    over = ask("path", {"from": [0, 1], "to": [4, 1]}, mode=mode)
    assert (over["cost"], over["path"][0], over["path"][-1]) == (4, [0, 1, 0], [4, 1, 0])
    assert "links" not in over
    assert ask("path", {"from": [2, 0], "to": [2, 2]}, mode=mode)["cost"] == 2
    assert ask("path", {"from": [0, 1], "to": [2, 1, 1]}, mode=mode)["path"][-1] == [2, 1, 1]
    assert ask("path", {"from": [2, 1, 1], "to": [2, 1, 0]}, mode=mode)["status"] == "unreachable"


def test_a_field_leads_over_ramps(ask):
    at = [[0, 1, 0], [2, 1, 1], [2, 1, 0]]
    assert ask("field", {"to": [4, 1]}, at=at)["values"] == [0, 0, 255]
    stored = [ask("field", {"to": [4, 1]}, floor=floor) for floor in (0, 1)]
    assert [field["floor"] for field in stored] == [0, 1] and stored[0]["key"] != stored[1]["key"]


def test_an_archer_under_the_bridge_cannot_hit_someone_on_it(ask):
    shot = {"from": [2, 0], "to": [2, 1, 1]}
    assert ask("path", {**shot, "within": 2}, mode="exact")["status"] == "unreachable"
    assert ask("sight", shot)["clear"] is False


@pytest.mark.parametrize(
    "change",
    [
        {"do": "switch", "name": "east", "active": False},
        {"do": "area", "name": "cart", "cells": [[2, 1]], "floor": 1, "block": True},
        {"do": "paint", "cells": [[2, 1, 1]], "terrain": 0},
        {"do": "fence", "name": "bar", "edges": [[[2, 1], [3, 1]]], "floor": 1},
        {"do": "paint", "circle": [5, 3, 1, 0.5], "terrain": 0, "coordinates": "world"},
        {"do": "paint", "rect": [4, 2, 2, 2], "floor": 1, "terrain": 0, "coordinates": "world"},
        {"do": "fence", "name": "bar", "edges": [[[5, 3, 1], [7, 3, 1]]], "coordinates": "world"},
    ],
    ids=lambda change: " ".join(change),
)
def test_shutting_the_bridge_leaves_the_road_open(ask, change):
    assert not ask("reach", {"from": [0, 1], "to": [4, 1]}, changes=[change])["reachable"]
    assert ask("reach", {"from": [2, 0], "to": [2, 2]}, changes=[change])["reachable"]


def test_world_coordinates_without_heights_have_floors(ask):
    found = ask("path", {"from": [0.7, 3], "to": [5.5, 3, 1]}, coordinates="world")
    assert found["path"] == [[0.7, 3, 0], [2, 3, 1], [5.5, 3, 1]]
    ladder = {"do": "link", "name": "ladder", "from": [5, 3], "to": [5, 3, 1], "cost": 1}
    climb = {"from": [5, 1], "to": [9, 3]}
    assert ask("reach", climb, coordinates="world", changes=[ladder])["reachable"]
    assert ask("range", {"from": [2, 1, 1], "max_cost": 0})["cells"] == [[2, 1, 1, 0]]


def test_info_tells_ramps_from_fences(client, ask):
    fence = {"do": "fence", "name": "rail", "edges": []}
    changes = [fence, {"do": "switch", "name": "west", "active": False}]
    info = client.ok({"op": "info", "world": "w", "changes": changes})
    assert [info[key] for key in ("floors", "heights", "ramps", "fences", "inactive")] == [
        2,
        False,
        ["east", "west"],
        ["rail"],
        ["west"],
    ]


def test_a_world_of_one_floor_takes_floor_0_and_gives_two_numbers(client):
    client.create("flat")
    queries = [{"from": [0, 0, 0], "to": [4, 0, floor]} for floor in (0, 1)]
    results = client.ok({"op": "path", "world": "flat", "queries": queries})["results"]
    assert results[0]["path"] == [[0, 0], [4, 0]] and results[1]["status"] == "out_of_bounds"


@pytest.mark.parametrize("coordinates", ["cells", "world"])
def test_a_floor_that_the_world_lacks_fails_only_its_query(ask, coordinates):
    for floor in (2, -1, 64, 2**31, -(2**40)):
        good, bad = [0, 1] if coordinates == "cells" else [1, 3], [2, 1, floor]
        for op, query in [
            ("path", {"from": bad, "to": good}),
            ("path", {"from": good, "to": bad}),
            ("path", {"from": good, "to": bad, "within": 3}),
            ("reach", {"from": good, "to": bad}),
            ("sight", {"from": good, "to": bad}),
            ("field", {"to": bad}),
            ("range", {"from": bad, "max_cost": 1}),
            ("nearest", {"at": bad}),
            ("random", {"from": bad}),
            ("check", {"path": [good, bad]}),
        ]:
            assert ask(op, query, coordinates=coordinates)["status"] == "out_of_bounds", query


def test_bad_floors_and_ramps_are_refused(client, ask):
    def edit(change):
        return {"op": "world.edit", "world": "w", "changes": [change]}

    def ramp(*edge, **fields):
        return edit({"do": "ramp", "name": "r", "edges": [edge], **fields})

    paint = {"do": "paint", "terrain": 1}
    new = {**CREATE, "world": "new"}
    for body, data, words in [
        ({**new, "floors": 0, "fill": 1}, None, "floors: expected a whole number from 1 to 64"),
        ({**new, "floors": 65, "fill": 1}, None, "floors: expected a whole number from 1 to 64"),
        (new, bytes(15), "15 bytes, but width, height and floors make 30 cells"),
        ({**new, "heights": True}, bytes(30), "take 5 bytes each"),
        ({**new, "heights": True, "fill": 1}, bytes(30), "take 4 bytes each"),
        ({**new, "up": "z", "fill": 1}, None, "up: it needs heights"),
        ({**new, "origin": [0, 0, 1], "fill": 1}, None, "origin: expected [x, y]"),
        (edit({**paint, "rect": [0, 0, 1, 1], "floor": 2}), None, "no floor 2"),
        (edit({**paint, "rect": [0, 0, 1, 1], "height": 2}), None, "without heights"),
        (edit({**paint, "line": [[0, 0, 1], [1, 1]]}), None, "line[1]: a shape lies on one floor"),
        (edit({**paint, "cells": [[0, 0, 1]], "floor": 0}), None, "a shape lies on one floor"),
        (edit({**paint, "cells": [[0, 0, -1]]}), None, "no floor -1"),
        (ramp([0, 0], [1, 0]), None, "must be on different floors"),
        (ramp([0, 0], [2, 0, 1]), None, "do not share an edge"),
        (ramp([0, 0], [1, 0, 2]), None, "a floor that the world lacks"),
        (ramp([1, 1], [3, 1, 0.5], coordinates="world"), None, "a third number is a floor"),
        (edit({"do": "fence", "name": "f", "edges": WEST["edges"]}), None, "must be on one floor"),
        ({"op": "terrain", "world": "w", "floor": 2}, None, "floor: the world has no floor 2"),
        ({"op": "terrain", "world": "w", "heights": True}, None, "heights: the world has none"),
        ({"op": "nearest", "world": "w", "queries": [{"at": [0, 0, 0.5]}]}, None, "[x, y, floor]"),
    ]:
        error = client.error(body, data)
        assert error["code"] == "bad_request" and words in error["message"]
    huge = {**new, "width": 8192, "height": 8192, "floors": 33, "fill": 0}
    assert client.error(huge)["code"] == "too_large"
    other = {**WEST, "name": "other", "edges": [[[0, 1, 0], [1, 1, 2]]]}
    error = client.error({**new, "floors": 3, "fill": 1, "changes": [WEST, other]})
    assert "changes[1]: a side of cell [0,1,0] would lead to floor 2" in error["message"]
