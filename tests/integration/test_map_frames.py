"""The cell size and offset that `load` and `--map` take from maps, flags and world files."""

import json
import math

import pytest


def tiled(width=16, height=16, rows=2, orientation="orthogonal", **fields):
    layer = {"type": "tilelayer", "name": "Collision", "width": 4, "height": rows}
    layers = [{**layer, "data": [0] * 4 * rows}, *fields.pop("layers", [])]
    size = {"width": 4, "height": rows, "tilewidth": width, "tileheight": height}
    return json.dumps({"orientation": orientation, "layers": layers, **size, **fields})


def hexes(axis, index, rows=2):
    width, height = (30, 34) if axis == "y" else (34, 30)
    layout = {"staggeraxis": axis, "staggerindex": index, "hexsidelength": 18}
    return tiled(width, height, rows, "hexagonal", **layout)


@pytest.fixture
def frame(run, folder):
    def frame_of(name, text, *flags):
        (folder / name).write_text(text)
        request = json.loads(run("load", "w", name, "--dry-run", "--json", *flags))
        return request.get("cell_size"), request.get("offset")

    return frame_of


def test_square_tiles_give_the_cell_size(frame, run):
    assert frame("m.tmj", tiled(16, 16)) == (16, None)
    assert "cell size 16, offset 0,0\n" in run("load", "w", "m.tmj", "--dry-run")
    assert frame("m.tmj", tiled(), "--cell-size", "5e-1", "--offset", "-3, 2.5") == (0.5, [-3, 2.5])
    assert frame("m.tmj", tiled(), "--cell-size", "1") == (None, None)  # a request of level 1
    for text in (tiled(16, 32), tiled(32, 16, orientation="isometric"), hexes("y", "odd", 400)):
        assert frame("m.tmj", text) == (None, None)
        assert "--cell-size" in run("load", "w", "m.tmj", "--dry-run")


def test_regular_hexagons_lie_where_tiled_draws_them(frame):
    assert math.isclose((34 + 18) / 2, 30 * math.sqrt(3) / 2, abs_tol=0.02)
    assert frame("m.tmj", hexes("y", "odd")) == (30, [15, 17])
    assert frame("m.tmj", hexes("y", "even")) == (30, [30, 17])
    assert frame("m.tmj", hexes("x", "odd")) == (30, [17, 15])
    assert frame("m.tmj", hexes("x", "even"), "--cell-size", "3") == (3, pytest.approx([1.7, 3]))


def test_flags_beat_a_world_files_keys(frame, folder):
    (folder / "m.txt").write_text("..\n")
    world = "map: m.txt\ncell_size: 0.25\noffset: [-1, 1e3]\n"
    assert frame("w.yaml", world) == (0.25, [-1, 1000])
    assert frame("w.yaml", world, "--cell-size", "2") == (2, [-1, 1000])
    assert frame("w.yaml", "map: m.txt\ncell_size:\noffset:\ncoordinates:\n") == (None, None)


@pytest.mark.parametrize(
    "line",
    ["cell_size: 0", "cell_size: 0,5", "cell_size: nan", "cell_size: [16, 16]", "cell_size: 16px"]
    + ["offset: 3", "offset: [1, 2, 3]", "offset: [1, x]", "offset: {x: 1}", "coordinates: pixels"],
)
def test_a_bad_key_is_named(run, folder, line):
    (folder / "w.yaml").write_text(f"map: m.txt\n{line}\n")
    said = run("load", "w", "w.yaml", "--dry-run", status=1)
    assert f"w.yaml:2: {line.split(':')[0]}: expected" in said


def test_a_world_file_in_world_coordinates_leaves_its_maps_objects_in_cells(run, folder):
    block = [{"name": "block", "type": "bool", "value": True}]
    crate = dict(id=1, name="crate", x=48, y=0, width=16, height=16, properties=block)
    layers = [{"type": "objectgroup", "name": "Things", "objects": [crate]}]
    (folder / "m.tmj").write_text(tiled(layers=layers))
    (folder / "w.yaml").write_text(
        """
map: m.tmj
objects: Things
coordinates: world
profiles:
  ram: {radius: 6.5, breach: yes}
areas:
  hut: {rect: [20, 20, 8.5, 4], block: true, breach_cost: 9}
  pit: {cells: [[0, 1]], block: true, coordinates: cells}
fences:
  hedge: {edges: [[[8, 8], [24, 8]]], opaque: true}
"""
    )
    job = json.dumps({"op": "terrain", "world": "w", "costs": True})
    reply = json.loads(run("send", "--map", "w.yaml", job))
    assert reply["rows"] == [[1, 3, 0, 1], [0, 2, 1, 2]]
