"""Shapes with heights cover the ground there, on any floors. The levels are simulated."""

import math

import pytest
from harness import Client
from meshes import box, bridge, obj, slab
from test_heights import CELL, House, stair_height


def painted(house, **shape):
    """The cells with ground that a paint of this shape changes."""
    house.client.ok(house.edit({"do": "paint", "terrain": 9, **shape}))
    cells = set()
    for floor in range(2):
        rows = house.client.ok({"op": "terrain", "world": "w", "floor": floor})["rows"]
        for y, row in enumerate(rows):
            values = [value for value, count in zip(row[::2], row[1::2]) for _ in range(count)]
            cells |= {(x, y, floor) for x, value in enumerate(values) if value == 9}
    return {cell for cell in cells if not math.isnan(House.ground(*cell)[1])}


def block(columns, rows, floor):
    return {(x, y, floor) for x in range(*columns) for y in range(*rows)}


@pytest.mark.parametrize("up", "yz")
def test_a_rect_follows_a_slope_over_a_change_of_floor(client, up):
    house = House(client, up)
    rect = [*house.at(16, 0, stair_height(16)), 24 * CELL, 8 * CELL]
    assert painted(house, rect=rect) == block((16, 22), (0, 8), 0) | block((22, 40), (0, 8), 1)


@pytest.mark.parametrize("height, floor, end", [(0, 0, 70), (1, 0, 70), (3, 1, 60), (50, 1, 60)])
def test_a_shape_stays_on_its_storey_where_that_ends(client, height, floor, end):
    house = House(client)
    corners = [house.at(x, y, height) for x, y in [(50, 2), (70, 2), (70, 6), (50, 6)]]
    assert painted(house, polygon=corners) == block((50, end), (2, 6), floor)


def test_a_shape_covers_all_ground_between_its_heights(client):
    house = House(client)
    line = [house.at(45.5, 3.5, 0), house.at(49.5, 3.5, 3)]
    assert painted(house, line=line) == block((45, 50), (3, 4), 0) | block((45, 50), (3, 4), 1)


def test_each_of_some_cells_finds_its_own_floor(client):
    house = House(client)
    cells = [house.at(-9, -9, 0), house.at(45.5, 3.5, 3), house.at(46.5, 3.5, 0)]
    assert painted(house, cells=cells) == {(45, 3, 1), (46, 3, 0)}


def test_a_shape_spans_cells_that_have_no_height(client):
    deck = {"do": "paint", "rect": [60, 10, 12, 3], "floor": 1, "terrain": 1}
    house = House(client, changes=[deck])
    crate = {"do": "area", "name": "crate", "block": True, "circle": [*house.at(58, 11, 3), 2]}
    client.ok(house.edit(crate))
    for floor, status in (1, "start_blocked"), (0, "found"):
        query = {"from": [63, 11, floor], "to": [70, 11, floor]}
        job = {"op": "path", "world": "w", "queries": [query]}
        assert client.ok(job)["results"][0]["status"] == status


def test_too_many_cells_are_refused(client):
    client.create("w", 4096, 4096, floors=8, heights=True)
    paint = {"do": "paint", "terrain": 2, "rect": [0, 0, 0, 4096, 4096]}
    body = {"op": "world.edit", "world": "w", "coordinates": "world", "changes": [paint]}
    assert client.error(body)["code"] == "too_large"


def test_an_area_on_two_floors_is_one_goal_and_one_gate(client):
    house = House(client)
    rect = [*house.at(20, -1, stair_height(20)), 4 * CELL, 9 * CELL]
    client.ok(house.edit({"do": "area", "name": "door", "block": True, "gate": True, "rect": rect}))
    for start, end in ((5.5, 3.5, 0), 19.5), ((50.5, 3.5, 3), 24.5):
        found = house.ask("path", {"from": house.at(*start), "to_area": "door"})
        assert house.split(found["path"][-1])[0] == pytest.approx(end)
    (gate,) = client.ok(house.job("regions"))["gates"]
    assert not gate["open"] and len(gate["between"]) == 2


def test_a_steering_zone_takes_an_area_on_two_floors(client):
    house = House(client)
    rect = [*house.at(16, 0, stair_height(16)), 12 * CELL, 8 * CELL]
    agents = [{"at": house.at(x, 4, stair_height(x))} for x in (18, 26)]
    job = house.job("steer", agents=agents, radius=0.1)
    job["changes"] = [{"do": "area", "name": "narrow", "penalty": 0, "rect": rect}]
    job["zones"] = [{"area": "narrow", "radius_scale": 0.5}]
    assert [result["radius"] for result in client.ok(job)["results"]] == [0.05, 0.05]


@pytest.mark.parametrize("grid", ["square", "odd-r", "even-q"])
def test_a_barricade_shuts_a_baked_slope_anywhere(
    baker, run, server, client, folder, start_redis, start_worker, grid
):
    (folder / "level.obj").write_text(obj(bridge()))
    run("load", "w", "level.obj", "--grid", grid, "--redis", server.url)
    job = {"op": "reach", "world": "w", "coordinates": "world"}
    job["queries"] = [
        {"from": [20, 0, 2], "to": [26, 4, 10.5]},
        {"from": [20, 0, 2], "to": [20, 0, 10.5]},
    ]

    def reaches(asked, **fields):
        return [result["reachable"] for result in asked.ok({**job, **fields})["results"]]

    def barricades(x):
        def at(x, z):
            return [x, min(4, (x - 3) * 4 / 9), z]

        yield {"circle": [*at(x, 10.5), 1.6]}
        yield {"rect": [*at(x, 8), 0.5, 5]}
        yield {"line": [at(x - 0.5, 8), at(x + 0.5, 13)]}
        yield {"polygon": [at(x, 7), at(x + 1, 7), at(x + 1, 14), at(x, 14)]}

    assert reaches(client) == [True, True]
    area = {"do": "area", "name": "barricade", "block": True}
    for x in [6 + 0.7 * step for step in range(12)] + [20]:
        for shape in barricades(x):
            assert reaches(client, changes=[{**area, **shape}]) == [False, True], shape

    changes = [{**area, "rect": [6, 4 / 3, 8, 9, 5]}]
    client.ok({"op": "world.edit", "world": "w", "coordinates": "world", "changes": changes})
    other = start_redis()
    start_worker(other.url)
    run("save", "saved", "--redis", server.url)
    run("restore", "saved", "--redis", other.url)
    restored = Client(other.redis)
    assert reaches(restored) == [False, True]
    assert reaches(restored, changes=[{"do": "remove", "name": "barricade"}]) == [True, True]


@pytest.fixture
def stair(baker, run, server, folder):
    """Solid steps of 0.5 m, from x = 6 up to a landing of 4 m, between z = 9 and 12."""
    steps = [box(6 + 0.6 * i, 9, 6.6 + 0.6 * i, 12, 0, 0.5 * (i + 1)) for i in range(8)]
    level = obj(slab(0, 0, 30, 21, 0), *steps, slab(10.8, 9, 27, 12, 4))
    (folder / "level.obj").write_text(level)
    run("load", "w", "level.obj", "--redis", server.url)


def test_the_walls_under_a_baked_stair_do_not_take_a_shape_from_it(client):
    under = {"do": "paint", "rect": [12, 0, 10, 8], "floor": 1, "terrain": 0, "height": 0}
    house = House(client, changes=[under])
    rect = [*house.at(8, 0, 0), 12 * CELL, 8 * CELL]
    assert painted(house, rect=rect) == block((8, 20), (0, 8), 0)


def test_a_position_in_a_baked_stair_is_nearest_to_the_ground_beside_it(client, stair):
    job = {"world": "w", "coordinates": "world"}
    for depth in 0.1, 0.4, 1:
        spots = [[9.7 + 0.2 * step, 0, 9 + depth] for step in range(5)]
        found = client.ok({**job, "op": "nearest", "queries": [{"at": at} for at in spots]})
        for at, result in zip(spots, found["results"]):
            assert result["cell"][1] == 0 and math.dist(at, result["cell"]) < depth + 1.3
