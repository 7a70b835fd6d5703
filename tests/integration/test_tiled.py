"""Tiled maps, each as TMX and as JSON. Published ones are in PATHYARD_DATA, under tiled/."""

import base64
import json
import os
import pathlib
import re
import subprocess
import zlib
from xml.etree import ElementTree

import pytest
from loader import Loader
from tiled_maps import FLIP_X, FLIP_Y, PACKERS, TRANSPOSE, TURN_120, as_xml, block, box, group
from tiled_maps import objects, packed, points, project, properties, tiled, tiles, tileset

WALLS = tiles("cOLLISION ", [[0, 1 | FLIP_X, 0], [2 | TURN_120, FLIP_Y, 0]], visible=False)


class TiledLoader(Loader):
    """Takes maps as Tiled's JSON, and writes them in one of the two forms."""

    def __init__(self, run, folder, form):
        super().__init__(run, folder)
        self.form = form

    def spell(self, node, tag="map"):
        return json.dumps(node) if self.form == "json" else as_xml(node, tag, self.form == "xml")

    def write(self, name, content):
        return super().write(name, self.spell(content) if isinstance(content, dict) else content)

    def drawn(self, node, *flags):
        """The rows with slashes between them: # is blocked, and A is in an area."""
        request = self.request(node, *flags)
        rows = [["#."[t] if t < 2 else str(t) for t in row] for row in request["terrain"]]
        left, top = request.get("origin", (0, 0))
        for area in request.get("changes", []):
            x, y, width, height = area.get("rect", (0, 0, 0, 0))
            within = [(x + i, y + j) for i in range(width) for j in range(height)]
            for x, y in area.get("cells", within):
                rows[y - top][x - left] = "A"
        return "/".join(map("".join, rows))


@pytest.fixture(params=["json", "csv", "xml"])
def load(run, folder, request):
    return TiledLoader(run, folder, request.param)


def test_every_encoding_gives_one_world(load):
    for layer in [WALLS, *(packed(WALLS, compression) for compression in PACKERS)]:
        text = load.spell(tiled(3, 2, layer, tilesets=[{"firstgid": 1, "source": "gone.tsx"}]))
        assert load.drawn(text) == load.drawn(text.encode("utf-16")) == ".#./#.."


def test_layers(load):
    water, road = tiles("Water", [[1, 1, 1, 0]]), tiles("Road", [[0, 1, 1, 0]])
    node = tiled(4, 1, tiles("Collision", [[0, 0, 1, 0]]), group("Land", water, road))
    assert load.drawn(node) == "..#."
    assert load.drawn(node, "--layer", "water", "--layer", "Land/Road=3") == "#3#."
    assert load.drawn(node, "--layer=Land=2", "--layer=Collision=ignore", "--default=0") == "222#"
    assert '"Land", "Land/Water"' in load.refusal(node, "--layer", "Walls")
    refusal = load.refusal(tiled(4, 1, water, road))
    assert "--layer NAME" in refusal and '"Water", "Road"' in refusal
    moved = group("Collision", tiles("a", [[1, 0, 0, 1]], offsetx=8), offsetx=10)
    assert load.drawn(tiled(4, 1, moved)) == "..#."


def test_infinite_hexagonal_maps_keep_their_coordinates(load):
    chunks = [block([[1, 0]], x=-2, y=-1), block([[0, 1]], x=0, y=0)]
    layer = {"type": "tilelayer", "name": "Collision", "chunks": chunks}
    node = tiled(9, 9, layer, infinite=True, orientation="hexagonal", hexsidelength=4)
    assert load.drawn(node) == "#.../...#"
    for axis, index, grid in [("y", "odd", "odd-r"), ("x", "even", "even-q")]:
        request = load.request({**node, "staggeraxis": axis, "staggerindex": index})
        assert (request["origin"], request["grid"]) == ([-2, -1], grid)


@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize("index", ["odd", "even"])
def test_staggered_cells_are_renumbered(load, axis, index):
    node = tiled(3, 3, tiles("a", [[1, 2, 3], [4, 5, 6], [7, 8, 9]]), orientation="staggered")
    node.update(staggeraxis=axis, staggerindex=index)
    flags = [f"--tile={n}={n}" for n in range(1, 10)]
    assert "--grid square" in load.refusal(node, *flags)
    request = load.request(node, "--grid=square", *flags)
    left, top = request.get("origin", (0, 0))
    for n in range(9):
        x, y = (n % 3, n // 3) if axis == "y" else (n // 3, n % 3)
        x = 2 * x + (y % 2 if index == "odd" else -(y % 2))
        across, down = (x, y) if axis == "y" else (y, x)
        assert request["terrain"][(down - across) // 2 - top][(down + across) // 2 - left] == n + 1


def test_tile_properties_in_an_external_tileset(load):
    described = tileset(
        {"properties": properties(solid=True)},
        {"properties": properties(solid=False, cost=4)},
        {"type": "Mud"},
    )
    sets = [{"firstgid": 1, "source": "gone.tsx"}, {"firstgid": 5, "source": "sets/land.tsx"}]
    load.write("sets/land.tsx", load.spell(described, "tileset"))
    node = tiled(4, 1, tiles("a", [[5 | FLIP_X, 6, 7, 8]]), tilesets=sets)
    assert '"solid=true"' in load.refusal(node)
    flags = ["--property=solid", "--property=cost=value", "--property=class=Mud=7"]
    assert load.drawn(node, *flags, "--tile", "land:3=9") == "#479"
    assert load.drawn(node, "--property=solid=false") == ".#.."
    assert "no tile, object or layer has" in load.refusal(
        {**node, "tilesets": sets[1:]}, "--property=soild"
    )
    node["layers"] = [tiles("a", [[1, 0, 0, 0]])]
    assert 'needs the tileset "gone.tsx": cannot open' in load.refusal(node, "--property=solid")


@pytest.mark.parametrize(
    "shape, flags, drawn",
    [
        (box(10, 0, 20, 10), [], ".AA./..../...."),
        (box(8, 8, 14, 9), [], "AAA./AAA./...."),
        (box(8, 8, 14, 9), ["--cover=centre"], "..../.A../...."),
        (box(20, 0, 30, 10, rotation=90), [], ".A../.A../.A.."),
        (box(0, 0, 40, 30, ellipse=True), ["--cover=centre"], ".AA./AAAA/.AA."),
        ({"x": 0, "y": 0, "polygon": points((0, 0), (30, 0), (0, 30))}, [], "AAA./AA../A..."),
        ({"x": 0, "y": 0, "polyline": points((0, 0), (20, 20))}, [], "AA../.AA./..A."),
        ({"x": 10, "y": 15, "polyline": points((0, 0), (90, 0))}, [], "..../.AAA/...."),
        ({"x": 0, "y": 10, "polyline": points((0, 0), (20, 0), (25, 15))}, [], "..../AAA./..A."),
        ({"x": 25, "y": 25, "point": True}, [], "..../..../..A."),
        (box(10, 30, 20, 20, gid=1), [], "..../.AA./.AA."),
        (box(10, 30, 20, 20, gid=2 | FLIP_X), [], "..../..A./...."),
        (box(-90, 0, 20, 10), [], "..../..../...."),
    ],
)
def test_objects_in_a_collision_layer(load, shape, flags, drawn):
    described = tileset({}, {"objectgroup": {"objects": [box(0, 0, 5, 5)]}}, firstgid=1)
    node = tiled(4, 3, objects("Collision", shape), tilesets=[described])
    assert load.drawn(node, *flags) == drawn


def test_objects_on_other_grids(load):
    node = tiled(3, 2, objects("Collision", box(10, 0, 10, 10), offsetx=-10, offsety=5))
    assert load.drawn({**node, "orientation": "isometric", "tilewidth": 20}) == ".../.A."
    node = tiled(3, 2, objects("Collision", box(16, 11, 2, 2)), orientation="hexagonal")
    node.update(hexsidelength=4, staggeraxis="y")
    assert load.drawn({**node, "staggerindex": "odd"}) == ".../.A."
    assert load.drawn({**node, "staggerindex": "even", "staggeraxis": "x"}) == "..A/..."


@pytest.mark.parametrize(
    "flips, drawn",
    [(0, ".#/.."), (FLIP_X, "#./.."), (FLIP_Y, "../.#"), (TRANSPOSE | FLIP_X, "../.#")],
)
def test_collision_shapes_follow_their_tile(load, flips, drawn):
    corner = {"objectgroup": {"objects": [box(10, 0, 10, 10)]}}
    sets = [tileset(corner, size=(20, 20), firstgid=1)]
    node = tiled(2, 2, tiles("a", [[0, 0], [1 | flips, 0]]), tilesets=sets)
    assert "collision shapes" in load.refusal(node)
    assert load.drawn(node, "--shapes") == drawn


def test_objects_as_areas(load):
    door = box(0, 0, 10, 10, name="east door", properties=properties(gate=True, only="a, b"))
    load.write("door.tx", load.spell({"object": door}, "template"))
    layer = objects(
        "Things",
        {"template": "door.tx", "x": 10, "y": 0},
        {"template": "door.tx", "x": 20, "y": 0, "properties": properties(active=False)},
        box(0, 0, 20, 10, properties=properties(penalty=5)),
        box(0, 0, 10, 10, name="spawn"),
    )
    gate = {"do": "area", "gate": True, "block": True, "only": ["a", "b"]}
    assert load.request(tiled(3, 1, layer), "--objects", "things")["changes"] == [
        {**gate, "name": "east_door", "rect": [1, 0, 1, 1]},
        {**gate, "name": "east_door:2", "rect": [2, 0, 1, 1]},
        {"do": "switch", "name": "east_door:2", "active": False},
        {"do": "area", "name": "Things/3", "penalty": 5, "rect": [0, 0, 2, 1]},
    ]
    said = load.run("load", "w", "map", "--dry-run", "--layer", "Things")
    assert "(1 of 3 cells)\nwith 4 areas\n" in said
    (load.folder / "door.tx").unlink()
    assert '--layer "Things=ignore"' in load.refusal(tiled(3, 1, layer), "--objects", "things")


SOLID, NOT_SOLID = properties(solid=True), properties(solid=False)


def test_properties_of_layers_groups_and_tilesets(load):
    sets = [tileset({}, {"properties": NOT_SOLID}, {"properties": properties(cost=4)}, firstgid=1)]
    row = tiles("a", [[1, 2, 3, 0]])
    flags = ["--property=solid", "--property=cost=value"]
    for node in [
        tiled(4, 1, {**row, "properties": SOLID}, tilesets=sets),
        tiled(4, 1, group("g", group("h", row), properties=SOLID), tilesets=sets),
        tiled(4, 1, row, tilesets=[{**sets[0], "properties": SOLID}]),
    ]:
        assert '"solid=true"' in load.refusal(node)
        assert load.drawn(node, *flags) == "#.4."
    node = tiled(4, 1, {**row, "properties": SOLID, "class": "Mud"}, tilesets=sets)
    assert load.drawn(node, *flags, "--layer=a=7") == "774."
    assert load.drawn(node, "--property=class=Mud=6") == "666."


def test_properties_and_classes_of_objects(load):
    load.write("wall.tx", load.spell({"object": box(0, 0, 10, 10, type="Wall")}, "template"))
    layer = objects(
        "Things",
        box(0, 0, 10, 10, properties=SOLID),
        box(10, 0, 10, 10, type="Spawn"),
        {"template": "wall.tx", "x": 20, "y": 0},
        box(30, 10, 10, 10, gid=1, properties=NOT_SOLID),
        box(40, 0, 10, 10, properties=properties(cost=5)),
    )
    node = tiled(5, 1, layer, tilesets=[tileset({"properties": SOLID}, firstgid=1)])
    assert '"class=Wall"' in load.refusal(node)
    assert load.drawn(node, "--property=class=Wall") == "..A.."
    assert load.drawn(node, "--property=solid", "--property=cost=value") == "A...5"
    node["layers"] = [group("g", layer, properties=SOLID)]
    assert load.drawn(node, "--property=solid") == "AAA.A"


def test_a_class_may_be_named_group(load):
    layer = objects("Things", box(0, 0, 10, 10, type="group"))
    node = tiled(2, 1, group("g", layer, objects("Others", box(10, 0, 10, 10))))
    assert load.drawn(node, "--property=class=group") == "A."


def test_members_and_defaults_of_classes(load):
    sets = tileset(
        {"type": "Wall"},
        {"type": "Wall", "properties": NOT_SOLID},
        {"properties": properties(Ground=("Soil", {"cost": 3}))},
        {"properties": properties(Ground=("Soil", {}))},
        {"type": "Bog"},
        firstgid=1,
    )
    node = tiled(5, 1, tiles("a", [[1, 2, 3, 4, 5]]), tilesets=[sets])
    flags = ["--property=solid", "--property=Ground.cost=value"]
    assert "--project FILE" in load.refusal(node, *flags)
    classes = project(
        Wall=SOLID, Soil=properties(cost=2), Bog=properties(Ground=("Soil", {"cost": 9}))
    )
    load.write("other/game.tiled-project", classes)
    assert load.drawn(node, *flags, "--project=other/game.tiled-project") == "#.329"
    world = "map: ../map\nproject: game.tiled-project\n"
    assert load.terrain(world, *flags, name="other/w.yaml") == [[0, 1, 3, 2, 9]]
    load.write("game.tiled-project", classes)
    assert load.drawn(node, *flags) == "#.329"
    assert load.terrain(node, *flags, name="maps/map") == [[0, 1, 3, 2, 9]]
    load.write("second.tiled-project", project(Wall=properties(again=("Wall", {}), solid=True)))
    assert "say which with --project" in load.refusal(node, *flags)
    assert load.drawn(node, flags[0], "--project=second.tiled-project") == "#...."


def test_areas_take_lists_and_the_defaults_of_their_class(load):
    door = properties(gate=True, cost=0, penalty=0, only=["red"])
    load.write("game.tiled-project", project(Door=door))
    layer = objects(
        "Doors",
        box(0, 0, 10, 10, name="a", type="Door"),
        box(10, 0, 10, 10, name="b", type="Door", properties=properties(only=["x", ["y", 7]])),
    )
    gate = {"do": "area", "gate": True, "block": True}
    assert load.request(tiled(2, 1, layer), "--objects=Doors")["changes"] == [
        {**gate, "name": "a", "only": ["red"], "rect": [0, 0, 1, 1]},
        {**gate, "name": "b", "only": ["x", "y", "7"], "rect": [1, 0, 1, 1]},
    ]
    assert load.drawn(tiled(2, 1, layer), "--property=only=y=5") == ".5"


def test_cells_of_an_infinite_map_with_no_tile_block(load):
    def layer(name, *rows):
        return {"type": "tilelayer", "name": name, "chunks": [block(list(rows), x=0, y=0)]}

    ground, walls = layer("Ground", [1, 1, 1], [0, 0, 0]), layer("Collision", [0, 1, 0], [0, 0, 0])
    node = tiled(1, 1, ground, walls, objects("Pier", box(0, 10, 10, 10)), infinite=True)
    assert load.drawn(node) == load.drawn(node, "--layer=Ground=ignore") == ".#./###"
    assert load.drawn(node, "--layer=Pier=2") == ".#./2##"
    assert load.drawn(node, "--default=open") == ".#./..."
    node["layers"] = [walls]
    assert load.drawn(node) == ".#./..."
    node["layers"] = [ground]
    assert "--layer NAME=open if nothing does" in load.refusal(node)
    assert load.drawn(node, "--layer=Ground=open") == ".../###"


def line(*pairs, **fields):
    return {"x": 0, "y": 0, "polyline": points(*pairs), **fields}


BELOW_THE_TOP_ROW = [[[0, 0], [0, 1]], [[1, 0], [1, 1]]]
HEXES = {"orientation": "hexagonal", "hexsidelength": 4, "staggeraxis": "y", "staggerindex": "odd"}


@pytest.mark.parametrize(
    "shape, fields, edges",
    [
        (line((0, 10), (20, 10)), {}, BELOW_THE_TOP_ROW),
        (line((14, 10), (-90, 10), (3, 10)), {}, BELOW_THE_TOP_ROW),
        (box(0, 10, 20, 0), {}, BELOW_THE_TOP_ROW),
        (line((0, 0), (0, -20), y=10, rotation=90), {}, BELOW_THE_TOP_ROW),
        (line((0, 10), (20, 10)), {"orientation": "isometric", "tilewidth": 20}, BELOW_THE_TOP_ROW),
        (line((10, 0), (10, 10), (0, 10)), {}, [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]),
        (line((10, 3), (10, 7), (5, 10)), HEXES, [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]),
    ],
)
def test_a_line_on_the_edges_of_cells_is_a_fence(load, shape, fields, edges):
    request = load.request(tiled(3, 2, objects("Collision", {**shape, "name": "rail"}), **fields))
    assert request["terrain"] == [[1] * 3] * 2
    assert request["changes"] == [{"do": "fence", "name": "rail", "edges": edges}]


def test_fences_from_tiles_and_with_properties(load):
    rail = line((0, 10), (20, 10), name="rail", properties=properties(only="a", active=False))
    assert load.request(tiled(2, 2, objects("Collision", rail)))["changes"] == [
        {"do": "fence", "name": "rail", "only": ["a"], "edges": BELOW_THE_TOP_ROW},
        {"do": "switch", "name": "rail", "active": False},
    ]
    toll = {**rail, "properties": properties(penalty=3)}
    assert load.drawn(tiled(2, 2, objects("Collision", toll))) == "../AA"
    sets = [tileset({"objectgroup": {"objects": [line((0, 10), (10, 10))]}}, firstgid=1)]
    request = load.request(tiled(2, 2, tiles("a", [[1, 1], [0, 0]]), tilesets=sets), "--shapes")
    assert request["terrain"] == [[1, 1], [1, 1]]
    assert request["changes"] == [{"do": "fence", "name": "a/fence", "edges": BELOW_THE_TOP_ROW}]


def test_an_object_with_a_bad_property_is_named(run, folder):
    bog = box(0, 0, 10, 10, name="bog", properties=properties(cost=20000))
    (folder / "bog.tmj").write_text(json.dumps(tiled(3, 1, objects("Collision", bog))))
    assert "bog: changes[0].cost" in run(
        "path", "--map", folder / "bog.tmj", "1,0", "2,0", status=1
    )


def test_damaged_maps_are_refused(load):
    whole = load.spell(tiled(3, 2, WALLS))
    assert "cut short" in load.refusal(whole[:-1])
    for compression in PACKERS:
        layer = packed(WALLS, compression)
        cut = {**layer, "data": layer["data"][:-8]}
        assert "cut short" in load.refusal(tiled(3, 2, cut))
        assert "more tiles" in load.refusal(tiled(3, 2, {**layer, "width": 1}))
    bomb = base64.b64encode(zlib.compress(bytes(50 << 20))).decode()
    assert "more tiles" in load.refusal(tiled(3, 2, {**packed(WALLS, "zlib"), "data": bomb}))
    assert "over the limit of 8192" in load.refusal(tiled(1 << 30, 2, WALLS))
    assert "not a number" in load.refusal(tiled(3, 2, objects("Collision", box("nan", 0, 1, 1))))
    assert "entities" in load.refusal('<!DOCTYPE map [<!ENTITY a "b">]><map>&a;</map>')
    assert "nested too deeply" in load.refusal("<map>" + "<group>" * 99)


@pytest.fixture
def published():
    folder = pathlib.Path(os.environ.get("PATHYARD_DATA", "/nonexistent")).absolute() / "tiled"
    if not folder.is_dir():
        pytest.skip("PATHYARD_DATA does not name the published Tiled maps")
    return folder


def test_published_maps_load_or_name_their_flag(published, program, run):
    paths = [*published.rglob("*.tm[xj]"), *published.rglob("*.json")]
    assert paths
    for path in paths:
        load = ["load", "w", path, "--dry-run"]
        done = subprocess.run([program, *load], capture_output=True, text=True)
        said = done.stderr
        assert done.returncode == (1 if said else 0), path
        if said and "it is a Tiled tileset" not in said:
            layer = re.search(r'--layer NAME.*Its layers: "(.*?)"', said)[1]
            run(*load, "--layer", layer, *(["--grid=square"] if "--grid square" in said else []))


def test_published_encodings_agree_with_a_plain_reading(published, run):
    def assert_matches(path, plain_path, name):
        data = ElementTree.parse(plain_path).find(f"layer[@name='{name}']/data")
        gids = [tile.get("gid", 0) for tile in data] or data.text.split(",")
        request = json.loads(run("load", "w", path, "--dry-run", "--json", "--layer", name))
        assert sum(request["terrain"], []) == [int(gid) == 0 for gid in gids]

    samples = published / "rs-tiled"
    for coding in ("", "_external", "_gzip", "_zlib", "_zstandard"):
        path = samples / f"tiled_base64{coding}.tmx"
        assert_matches(path, samples / "tiled_csv.tmx", "Tile Layer 1")
    # This one holds other tiles than the rest.
    assert_matches(samples / "tiled_xml.tmx", samples / "tiled_xml.tmx", "Tile Layer 1")
    for path in published.glob("tmw/maps/*.tmx"):
        assert_matches(path, path, "Collision")
