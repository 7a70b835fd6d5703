"""Floors and heights through the C client's typed calls."""

import json

import pytest
from harness import Client
from test_client import ARRIVED, FOUND, LINK, MOVE, OUTSIDE, game, open_library  # noqa: F401

# Three floors of 6 x 2 cells, each 2 wide. A ramp leads from floor 0 to 1, and a link from 1 to 2.
CHANGES = [
    {"do": "paint", "rect": [0, 0, 3, 2], "floor": 1, "terrain": 0},
    {"do": "ramp", "name": "stair", "edges": [[[2, 0, 0], [3, 0, 1]]]},
    {"do": "link", "name": "ladder", "from": [5, 1, 1], "to": [4, 1, 2], "cost": 1},
]
FORMS = ["cells", "world", "y", "z"]


def place(form, x, y, floor):
    """A cell in cells, in world coordinates, or with a height along y or z."""
    x, y = (x, y) if form == "cells" else (2 * x + 1, 2 * y + 1)
    return {"y": [x, 3 * floor, y], "z": [x, y, 3 * floor]}.get(form, [x, y, floor])


@pytest.fixture(params=FORMS)
def form(request, server, worker):
    fields, changes = {}, CHANGES
    if request.param in "yz":
        fields = {"heights": True, "up": request.param}
        rects = [[0, 0, 6, 2], [3, 0, 3, 2], [0, 0, 6, 2]]
        changes = changes + [
            {"do": "paint", "rect": rect, "floor": floor, "height": 3 * floor}
            for floor, rect in enumerate(rects)
        ]
    Client(server.redis).create("w", 6, 2, floors=3, cell_size=2, changes=changes, **fields)
    return request.param


def ask(library, form, op, *cells, **fields):
    numbers = [number for cell in cells for number in place(form, *cell)]
    kind = "3d" if form in "yz" else form
    result = library.wait(library.call("submit_on_floors", op, json.dumps(fields), kind, *numbers))
    assert not result["error"], result
    return result


def test_a_path_has_its_floors_or_heights(game, form):  # noqa: F811
    result = ask(game, form, "path", (0, 1, 0), (0, 0, 2))
    answer, path = result["answers"][0], result["json"]["results"][0]["path"]
    assert answer["status"] == FOUND
    assert (path[0], path[-1]) == (place(form, 0, 1, 0), place(form, 0, 0, 2))
    assert answer["points"] == [point[::2] if form == "y" else point[:2] for point in path]
    assert answer["points_3d"] == (path if form in "yz" else [])
    assert answer["floors"] == ([] if form in "yz" else [point[2] for point in path])


def test_nearest_gives_the_floor(game, form):  # noqa: F811
    body = {"queries": [{"at": place(form, 4, 1, 1)}]}
    body["coordinates"] = "cells" if form == "cells" else "world"
    answer = game.ok(body, op="nearest", world="w")["answers"][0]
    assert answer["floor"] == 1
    assert answer["position_3d"] == (place(form, 4, 1, 1) if form in "yz" else [0, 0, 0])
    assert answer["position"] == ([0, 0] if form == "cells" else [9, 3])


def test_a_unit_follows_fields_over_a_ramp_and_a_link(game, form):  # noqa: F811
    flat = "cells" if form == "cells" else "world"
    sample = "sample_on" if form == "cells" else "sample_at_on"
    at, changes = place(flat, 0, 1, 0), []
    for floor in range(3):
        ask(game, form, "field", (0, 0, 2), floor=floor)
        assert game.call(sample, *at[:2], floor + 1)[0] == OUTSIDE
        assert game.call("sample", 0, 4, 1)["kind"] == OUTSIDE
        for _ in range(12):
            kind, *at = game.call(sample, *at)
            if kind != MOVE or at[2] != floor:
                break
        changes.append((kind, at))
    ends = [(MOVE, (3, 0, 1)), (LINK, (4, 1, 2)), (ARRIVED, (0, 0, 2))]
    assert changes == [(kind, place(flat, *cell)) for kind, cell in ends]

    ask(game, form, "field", (0, 0, 2), format="heading")
    for y, floor in ((0, 1), (1, 0)):
        assert (
            game.call("floor_after", *place(flat, 2, y, 0)[:2], *place(flat, 3, y, 0)[:2]) == floor
        )


def test_no_floor_is_assumed(game, server):  # noqa: F811
    Client(server.redis).create("w", floors=2)
    result = game.ask(op="reach", world="w", trips=[(0, 0, 1, 1)])
    assert result["error"] == "bad_request" and "floors" in result["json"]["error"]["message"]
