"""A world's frame, and edits in world coordinates, against plane geometry in floating point."""

import hashlib
import json
import math
import random

import pytest
from harness import Client

GRIDS = ["square", "odd-r", "even-r", "odd-q", "even-q"]
WIDTH, HEIGHT, ORIGIN = 11, 9, (-3, -5)
CELLS = [(x + ORIGIN[0], y + ORIGIN[1]) for y in range(HEIGHT) for x in range(WIDTH)]
PITCH = math.sqrt(3) / 2
MARGIN = 0.002  # of a cell; nearer than this to touching, either answer passes


def centre(grid, cell):
    if grid == "square":
        return cell[0] + 0.5, cell[1] + 0.5
    along, line = cell if grid[-1] == "r" else cell[::-1]
    point = along + (line & 1) * (0.5 if grid[0] == "o" else -0.5), line * PITCH
    return point if grid[-1] == "r" else point[::-1]


def corners(grid, cell, scale=1):
    count, first = (4, 45) if grid == "square" else (6, 30 if grid[-1] == "r" else 0)
    radius = scale * 0.5 / math.cos(math.pi / count)
    x, y = centre(grid, cell)
    angles = [math.radians(first + 360 * i / count) for i in range(count)]
    return [(x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles]


def sides(points):
    return list(zip(points, points[1:] + points[:1]))


def turn(a, b, c):
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def winds(points, p):
    ups = sum(a[1] <= p[1] < b[1] and turn(a, b, p) > 0 for a, b in sides(points))
    return ups != sum(b[1] <= p[1] < a[1] and turn(a, b, p) < 0 for a, b in sides(points))


def cross(a, b, c, d):
    return turn(a, b, c) * turn(a, b, d) < 0 and turn(c, d, a) * turn(c, d, b) < 0


def gap(p, a, b):
    p, a, b = (complex(*each) for each in (p, a, b))
    return abs(p - a - (b - a) * min(1, max(0, ((p - a) / (b - a)).real)))


def overlaps(kind, points, radius, cell):
    if any(winds(cell, point) for point in points):
        return True
    if kind == "circle":
        return any(gap(points[0], *side) < radius for side in sides(cell))
    if kind == "cells":
        return False
    strokes = sides(points)[: -1 if kind == "line" else None]
    is_crossed = any(cross(*stroke, *side) for stroke in strokes for side in sides(cell))
    return is_crossed or (kind != "line" and winds(points, cell[0]))


def create(client, grid, **frame):
    client.create("w", WIDTH, HEIGHT, origin=ORIGIN, grid=grid, replace=True, **frame)


def edit(*changes):
    return {"op": "world.edit", "world": "w", "coordinates": "world", "changes": changes}


def terrain(client, *changes):
    rows = client.ok({"op": "terrain", "world": "w", "changes": changes})["rows"]
    return [value for row in rows for value, run in zip(row[::2], row[1::2]) for _ in range(run)]


def taken(client, shape):
    change = {"do": "paint", "terrain": 0, "coordinates": "world", **shape}
    return {cell for cell, value in zip(CELLS, terrain(client, change)) if value == 0}


def random_shape(rng, size, offset):
    """Its kind, its points and radius in the plane, and its field in the game's units."""
    kind = rng.choice(["rect", "cells", "circle", "line", "polygon"])
    spread = rng.choice([0.3, 2, 9])
    x, y = rng.uniform(-5, 9), rng.uniform(-6, 5)
    count = 1 if kind in ("rect", "circle") else rng.randint(1, 6)
    points = [
        (x + spread * rng.uniform(-1, 1), y + spread * rng.uniform(-1, 1)) for _ in range(count)
    ]
    given = [[offset[0] + x * size, offset[1] + y * size] for x, y in points]
    w, h = spread * rng.random(), spread * rng.random()
    if kind == "rect":
        (x, y), given = points[0], [*given[0], w * size, h * size]
        points = [(x, y), (x + w, y), (x + w, y + h), (x, y + h)]
    return kind, points, w, {kind: [*given[0], w * size] if kind == "circle" else given}


def neighbours(grid, cell):
    near = [(cell[0] + dx, cell[1] + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    return {n for n in near if abs(math.dist(centre(grid, n), centre(grid, cell)) - 1) < 1e-6}


@pytest.mark.parametrize("grid", GRIDS)
def test_a_shape_takes_the_cells_that_it_overlaps(client, grid):
    rng = random.Random(grid)
    size, offset = rng.choice([0.1, 32, 1.7]), [rng.uniform(-99, 99), 1000]
    create(client, grid, cell_size=size, offset=offset)
    inner, outer = ({c: corners(grid, c, 1 + m) for c in CELLS} for m in (-MARGIN, MARGIN))
    total = 0
    for _ in range(60):
        kind, points, radius, shape = random_shape(rng, size, offset)
        cells = taken(client, shape)
        total += len(cells)
        for cell in CELLS:
            outline = (outer if cell in cells else inner)[cell]
            assert overlaps(kind, points, radius, outline) == (cell in cells), (shape, cell)
    assert total > 200


@pytest.mark.parametrize("grid", GRIDS)
def test_shapes_on_borders_and_through_corners(client, grid):
    create(client, grid, cell_size=0.1)
    rng = random.Random(grid)

    def scaled(points):
        return [[x * 0.1, y * 0.1] for x, y in points]

    middle = [(x, y) for x, y in CELLS if -2 < x < 6 and -4 < y < 2]
    for cell in rng.sample(middle, 6):
        assert taken(client, {"polygon": scaled(corners(grid, cell))}) == {cell}
        for radius in (0, 0.05):
            circle = [*scaled([centre(grid, cell)])[0], radius]
            assert taken(client, {"circle": circle}) == {cell}
    spots = [p for cell in middle for p in corners(grid, cell) + [centre(grid, cell)]]
    for _ in range(80):
        ends = scaled(rng.sample(spots, 2))
        line = taken(client, {"line": ends})
        assert taken(client, {"cells": ends}) <= line == taken(client, {"line": ends[::-1]})
        reached = [line.pop()]
        for cell in reached:
            reached += line & neighbours(grid, cell)
            line -= neighbours(grid, cell)
        assert not line, f"{ends} leaks"


def test_a_rect_on_borders_takes_exactly_its_cells(client):
    create(client, "square", cell_size=0.1, offset=[0.7, 0])
    for x in range(-3, 6):
        rect = [0.7 + 0.1 * x, 0.1 * -3, 0.1 * 3, 0.30000001192092896]  # the last is a float's 0.3
        expected = {(x + i, j - 3) for i in range(3) for j in range(3)}
        assert taken(client, {"rect": rect}) == expected
    assert taken(client, {"rect": [0.75, 0.05, 0, 0.1]}) == set()
    assert taken(client, {"cells": [[1.0, 0.3], [0.79999, 0.09999]]}) == {(3, 3), (0, 0)}
    assert taken(client, {"rect": [-1e6, -1e6, 2e6, 2e6]}) == set(CELLS)


def test_the_cells_of_shapes_never_change(client):
    """Workers replay stored edits, so this hash must hold on every machine and in every release."""
    digest = hashlib.sha256()
    for grid in GRIDS:
        create(client, grid, cell_size=0.4, offset=[0.2, -0.4])
        for seed in range(40):
            n = [(byte % 40 - 20) / 10 for byte in hashlib.sha256(bytes([seed])).digest()]
            points = list(zip(n[0:10:2], n[1:10:2]))
            shapes = [{"rect": [*n[:2], abs(n[2]), abs(n[3])]}, {"circle": [*n[:2], abs(n[2])]}]
            shapes += [{kind: points} for kind in ("cells", "line", "polygon")]
            digest.update(json.dumps(sorted(taken(client, shapes[seed % 5]))).encode())
    assert digest.hexdigest()[:16] == "434b5ec0ea1f5272"


@pytest.mark.parametrize("grid", ["square", "even-q"])
def test_features_are_those_of_the_same_edit_in_cells(client, grid):
    def changes(at, length):
        return [
            {"do": "fence", "name": "f", "edges": [[at(0, 0), at(0, 1)]]},
            {"do": "link", "name": "l", "from": at(-3, -5), "to": at(7, 3), "cost": 1.5 * length},
            {"do": "profile", "name": "ox", "radius": 0.75 * length},
            {"do": "area", "name": "a", "cells": [at(3, 0)], "penalty": 5},
            {"do": "switch", "name": "a", "active": True},
        ]

    def answers():
        queries = [{"from": a, "to": b} for a, b in [(ORIGIN, (7, 3)), ((0, 0), (0, 1))]]
        queries += [{"from": (2, 0), "to": (3, 0)}]
        job = {"op": "path", "world": "w", "queries": queries, "mode": "exact"}
        return [client.ok({**job, "profile": name})["results"] for name in ("default", "ox")]

    create(client, grid, changes=changes(lambda *cell: cell, 1))
    expected = answers()
    assert expected[0][0]["cost"] == 1.5
    in_world = changes(lambda *cell: [103 + 32 * n for n in centre(grid, cell)], 32)
    create(client, grid, cell_size=32, offset=[100, 100], coordinates="world", changes=in_world)
    assert answers() == expected


def test_data_is_for_the_cells_that_the_rect_takes(client):
    client.create("w", 4, 2, cell_size=32)
    paint = {"do": "paint", "rect": [-10, 10, 50, 30], "terrain": "data"}
    assert "data" in client.error(edit(paint), bytes(4))["message"]
    client.ok(edit(paint), bytes([2, 3, 4, 5, 6, 7]))
    assert terrain(client) == [3, 4, 1, 1, 6, 7, 1, 1]


def test_bad_changes_name_their_field_and_change_nothing(client):
    version = client.create("w", cell_size=0.5)["version"]
    link = {"do": "link", "name": "l", "from": [0, 0], "to": [1, 1], "cost": 1}
    paint = {"do": "paint", "terrain": 0}
    for change, start in [
        ({**paint, "rect": [0, 0, -1, 1]}, ".rect[2]: "),
        ({**paint, "rect": [0, 0, 1e12, 1]}, ".rect: "),
        ({**paint, "circle": [0, 0, 1e12]}, ".circle: "),
        ({**paint, "line": [[0, 1e300]]}, ".line[0]: "),
        ({**paint, "polygon": []}, ".polygon: "),
        ({**paint, "cells": [[0.5, 0]], "coordinates": "cells"}, ".cells[0]: "),
        ({**link, "to": [1e12, 0]}, ".to: "),
        ({**link, "to": [2.5, 0]}, ": from and to must be in the world"),
        ({**link, "cost": 500001}, ".cost: in this world it must be from 0 to 500000"),
        (
            {"do": "profile", "name": "p", "radius": 4.1},
            ".radius: in this world it must be from 0.0005 to 4",
        ),
        ({"do": "fence", "name": "f", "edges": [[[0, 0], [0.4, 0]]]}, ": the cells of edges[0]"),
    ]:
        error = client.error(edit({**paint, "circle": [0, 0, 9]}, change))
        assert error["code"] == "bad_request" and error["message"].startswith("changes[1]" + start)
    assert client.ok({"op": "info", "world": "w"})["version"] == version
    for field, value in [("cell_size", 0), ("cell_size", 1e7), ("offset", [1e13, 0])]:
        body = {"op": "world.create", "world": "x", "width": 1, "height": 1, field: value}
        assert client.error(body)["message"].startswith(field + ": ")


def test_shapes_count_against_the_work_limit(client):
    client.create("w", 1, 8192, cell_size=2)
    zigzag = [[1, 16384 * (i % 2)] for i in range(200)]
    assert client.error(edit({"do": "paint", "line": zigzag, "terrain": 0}))["code"] == "too_large"


def test_a_frame_lasts(server, worker, client, start_worker, run):
    def frame(world):
        info = client.ok({"op": "info", "world": world})
        return info["cell_size"], info["offset"]

    client.create("plain")
    assert frame("plain") == (1, [0, 0])
    expected = (1 / 3, [-0.1, 1e-7])
    client.create("w", cell_size=expected[0], offset=expected[1])
    client.ok(edit({"do": "paint", "rect": [0.6, 0, 0.1, 9], "terrain": 0}))
    client.ok({"op": "world.fork", "world": "fork", "from": "w"})
    run("save", "saved", "--redis", server.url)
    client.create("w", replace=True)
    run("restore", "saved", "--replace", "--redis", server.url)
    worker.stop()
    start_worker(server.url)
    client = Client(server.redis)
    assert frame("w") == frame("fork") == expected
    assert client.cost("fork") == client.cost("w") == "unreachable"
