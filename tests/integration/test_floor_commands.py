"""Floors and heights on the command line."""

import json
import pathlib
import struct
import zlib

import pytest

PICTURES = pathlib.Path(__file__).parents[2] / "docs/pictures"
RED, GREEN, BLUE = (220, 30, 30), (0, 160, 0), (0, 60, 255)
UP, DOWN, WALL = (255, 140, 0), (160, 40, 230), (32, 32, 40)


@pytest.fixture
def deck(folder):
    """The flags for a world of 5 x 3 cells, with a deck over the end of its middle row."""
    (folder / "ground.txt").write_text(".....\n" * 3)
    (folder / "deck.txt").write_text("#####\n##...\n#####\n")
    (folder / "deck.yaml").write_text(
        "floors: [ground.txt, deck.txt]\nramps: {stair: {edges: [[[1, 1, 0], [2, 1, 1]]]}}\n"
    )
    return "--map", "deck.yaml"


def paeth(left, up, corner):
    return min((left, up, corner), key=lambda value: abs(left + up - corner - value))


def read_png(path):
    """Rows of colours, from an 8-bit RGB file."""
    data, packed, at = path.read_bytes(), b"", 8
    width, height = struct.unpack(">II", data[16:24])
    while at < len(data):
        size, kind = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    raw, stride = zlib.decompress(packed), 3 * width + 1
    rows, above = [], bytearray(stride + 2)
    for y in range(height):
        kind, row = raw[y * stride], bytearray(3) + raw[y * stride + 1 : (y + 1) * stride]
        for i in range(3, len(row)):
            left, up = row[i - 3], above[i]
            guess = (
                paeth(left, up, above[i - 3])
                if kind == 4
                else (0, left, up, (left + up) // 2)[kind]
            )
            row[i] = (row[i] + guess) % 256
        rows.append([tuple(row[i : i + 3]) for i in range(3, len(row), 3)])
        above = row
    return rows


def colours_in(path):
    return {colour for row in read_png(path) for colour in row}


def test_cells_have_floors(run, deck):
    assert run("path", *deck, "0,1", "4,1,1") == "found, cost 4\n0,1,0 2,1,1 4,1,1\n"
    assert run("path", *deck, "4,1,1", "4,1,0", "3,1,1").startswith("found, cost 1, goal 1\n")
    fled = run("path", *deck, "3,1,1", "--away-from", "4,1,1", "--distance", "2")
    assert fled == "found, cost 1\n3,1,1 2,1,1\n"
    assert run("reach", *deck, "0,0", "0,0,1") == "unreachable\n"
    assert run("reach", *deck, "0,0", "0,0,2") == "out_of_bounds\n"
    assert run("field", *deck, "0,1", "--format", "cost", "--at", "4,1,1") == "[4]\n"
    positions = run("path", *deck, "0.5,1.5", "4.25,1.5,1", "--coordinates", "world")
    assert positions == "found, cost 3.75\n0.5,1.5,0 2,1.5,1 4.25,1.5,1\n"


def test_mistakes_with_floors(run, deck):
    assert "X,Y,FLOOR" in run("path", *deck, "0,1", "4,1,1,1", status=2)
    assert "goes with --draw" in run("path", *deck, "0,1", "4,1", "--floor", 1, status=2)
    assert "each --at" in run("field", *deck, "0,1", "--at", "4,1", "--floor", 1, status=2)
    assert "--floor: expected" in run("info", *deck, "--draw", "--floor", -1, status=2)
    assert "last floor is 1" in run("info", *deck, "--draw", "--floor", 2, status=1)


@pytest.mark.parametrize("output", ["waypoints", "cells", "smooth"])
@pytest.mark.parametrize("coordinates", ["cells", "world"])
def test_a_path_is_drawn_on_its_own_floors(run, deck, output, coordinates):
    flags = ["--output", output, "--coordinates", coordinates]
    low, high = ("0,1", "4,1,1") if coordinates == "cells" else ("0.5,1.5", "4.5,1.5,1")
    up = run("path", *deck, low, high, "--draw", *flags)
    assert up.endswith("floor 0\n.....\nS*...\n.....\nfloor 1\n#####\n##**G\n#####\n")
    down = run("path", *deck, high, low, "--draw", *flags)
    assert down.endswith("floor 0\n.....\nG*...\n.....\nfloor 1\n#####\n##**S\n#####\n")


def test_a_field_has_every_floor_or_one(run, deck):
    upper = "floor 1\n#####\n##→→G\n#####\n"
    lines = [f"floor {i}: 5 x 3 cells, of which {n} have a way\n" for i, n in enumerate((15, 3))]
    everything = run("field", *deck, "4,1,1", "--draw")
    assert everything.startswith("".join(lines) + "floor 0\n") and everything.endswith(upper)
    assert run("field", *deck, "4,1,1", "--draw", "--floor", 1) == lines[1] + upper


def test_a_picture_has_every_floor_or_one(run, deck, folder):
    wanted = {0: {RED, GREEN, UP}, 1: {RED, BLUE, DOWN, WALL}}
    for floor, colours in wanted.items():
        run("path", *deck, "0,1", "4,1,1", "--png", "one.png", "--floor", floor)
        # The floor's own cells, without the label above them and the key below.
        cells = {colour for row in read_png(folder / "one.png")[28:124] for colour in row}
        assert cells & (wanted[0] | wanted[1]) == colours
    run("field", *deck, "4,1,1", "--png", "field.png", "--format", "cost")
    assert {BLUE, UP, DOWN} < colours_in(folder / "field.png")


def test_fences_and_the_walls_of_a_large_unit(run, deck, folder):
    """A fence is drawn, and walls are as they are unless the path is of the unit's places."""
    with open(folder / "deck.yaml", "a") as world:
        world.write("profiles: {cart: {size: 2}}\nfences: {f: {edges: [[[3, 0], [4, 0]]]}}\n")
    run("info", *deck, "--png", "fence.png", "--floor", 0)
    assert read_png(folder / "fence.png")[28 + 16][10 + 4 * 32] == WALL
    question = ["path", *deck, "0,0", "0,0", "--profile", "cart", "--draw", "--floor", 0]
    assert run(*question).endswith("#####\n")
    assert run(*question, "--output", "smooth").endswith(".....\n")


def test_info_and_load_show_a_world(run, deck, folder, server, worker):
    at = ["--redis", server.url]
    drawing = "floor 0\n.....\n.^...\n.....\nfloor 1\n#####\n##v..\n#####\n"
    assert run("load", "w", deck[1], "--dry-run", "--draw").endswith(drawing)
    assert run("load", "w", deck[1], "--draw", "--png", "loaded.png", *at).endswith(drawing)
    assert run("info", "w", "--draw", "--png", "info.png", *at) == (
        "5 x 3, square grid from 0,0, 2 floors\ncell size 1, offset 0,0\n"
        "profiles: default\nramps: stair\n" + drawing
    )
    assert (folder / "loaded.png").read_bytes() == (folder / "info.png").read_bytes()
    assert json.loads(run("info", *deck, "--json"))["floors"] == 2
    assert run("field", "w", "4,1,1", "--draw", *at).endswith("##→→G\n#####\n")


def test_a_path_with_heights_is_drawn_on_the_floors_under_it(run, baker):
    """Its goal is upstairs, right above its start."""
    question = ["--map", PICTURES / "house.obj", "--coordinates", "world", "5,0,6.5", "5,3,6.5"]
    head, *floors = run("path", *question, "--draw").split("floor ")
    points = head.splitlines()[1].split()
    assert (points[0], points[-1]) == ("5,0,6.5", "5,3,6.5")
    assert floors[0].index("S") == floors[1].index("G")
    assert "G" not in floors[0] and "S" not in floors[1]
    bare = run("info", *question[:2], "--draw").split("floor ")[1:]
    for drawn, ground in zip(floors, bare):
        under_path = [cell for mark, cell in zip(drawn, ground) if mark == "*"]
        assert len(under_path) > 10 and "#" not in under_path
