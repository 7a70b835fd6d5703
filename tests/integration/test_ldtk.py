"""LDtk projects, through `pathyard load --dry-run`."""

import json

import pytest
from loader import Loader

VALUES = [
    {"value": 2, "identifier": "water", "groupUid": 7},
    {"value": 1, "identifier": "wall", "groupUid": 0},
    {"value": 3, "identifier": None, "groupUid": 7},
]


class LdtkLoader(Loader):
    def write(self, name, content):
        return super().write(name, json.dumps(content) if isinstance(content, dict) else content)

    def drawn(self, node, *flags, name="map"):
        """The rows with slashes between them."""
        rows = self.terrain(node, *flags, name=name)
        return "/".join("".join("#."[t] if t < 2 else str(t) for t in row) for row in rows)


@pytest.fixture
def load(run, folder):
    return LdtkLoader(run, folder)


def layer(name, rows, size=16, offset=(0, 0)):
    rows = rows.split("/")
    return {
        "__identifier": name,
        "__type": "IntGrid",
        "__cWid": len(rows[0]),
        "__cHei": len(rows),
        "__gridSize": size,
        "__pxTotalOffsetX": offset[0],
        "__pxTotalOffsetY": offset[1],
        "intGridCsv": [int(cell) for cell in "".join(rows)],
    }


def level(name, *layers, at=(0, 0), depth=0):
    """The topmost layer comes first, and gives the size."""
    width, height = (layers[0][key] * layers[0]["__gridSize"] for key in ("__cWid", "__cHei"))
    place = {"worldX": at[0], "worldY": at[1], "worldDepth": depth, "pxWid": width, "pxHei": height}
    entities = {"__identifier": "Things", "__type": "Entities", "intGridCsv": []}
    return {"identifier": name, **place, "layerInstances": [entities, *layers]}


def project(*levels, layout="Free", **fields):
    groups = [{"uid": 7, "identifier": "wet"}]
    layers = [
        {"identifier": name, "intGridValues": VALUES, "intGridValuesGroups": groups}
        for name in ("Collisions", "Land")
    ]
    return {"defs": {"layers": layers}, "worldLayout": layout, "levels": list(levels), **fields}


WEST = level("West", layer("Collisions", "01/00"), at=(-32, 16))
EAST = level("East", layer("Collisions", "001"), at=(0, 32))


def test_values_by_number_identifier_and_group(load):
    node = project(level("a", layer("Collisions", "0123")))
    assert load.drawn(node) == ".###"
    assert 'values that block: "wall", "water", "3"' in load.run("load", "w", "map", "--dry-run")
    assert load.drawn(node, "--value=Water=5", "--value=3=open") == ".#5."
    assert load.drawn(node, "--value=water=5", "--value=wet=8", "--default=2") == "2#58"
    assert load.drawn(node, "--value=0=blocked", "--layer=collisions=open") == "#..."
    assert '"Collisions:water"' in load.refusal(node, "--value=lava")


def test_a_project_with_no_collision_layer_names_its_flags(load):
    node = project(level("a", layer("Land", "012")))
    refusal = load.refusal(node)
    assert "--layer NAME" in refusal and '"Land:wall"' in refusal
    assert load.drawn(node, "--layer=Land") == ".##"
    assert load.drawn(node, "--default=open") == "..."
    assert 'values "Land:water"' in load.refusal(node, "--value=wall")
    assert load.drawn(node, "--value=wall", "--value=Land:water=4") == ".#4"
    assert load.drawn(node, "--value=1", "--default=open") == ".#."
    assert "no IntGrid layer named" in load.refusal(node, "--layer=Things")


def test_layers_stack_and_may_differ_in_grid_size(load):
    node = project(level("a", layer("Roads", "0110/0000", 8), layer("Land", "12")))
    assert load.drawn(node, "--layer=Land") == "##"
    assert load.drawn(node, "--layer=Land=3", "--layer=Roads=open") == "3..3/3333"
    assert "--value LAYER:1=TERRAIN" in load.refusal(node, "--value=1")
    assert load.drawn(node, "--value=Land:1", "--default=open") == "#."
    node = project(level("a", layer("Roads", "11"), layer("Collisions", "100", 12)))
    assert "NAME=ignore" in load.refusal(node, "--layer=Roads=2")
    assert load.drawn(node, "--layer=Roads=2", "--layer=Collisions=ignore") == "22"
    node = project(level("a", layer("Roads", "11"), layer("Collisions", "10")))
    assert load.drawn(node, "--layer=Roads=2") == "#2"


@pytest.mark.parametrize(
    "offset, drawn", [((8, 0), "#../..#"), ((9, 0), ".#./..."), ((-16, -16), ".#./...")]
)
def test_an_offset_moves_a_value_to_the_cell_under_its_centre(load, offset, drawn):
    assert load.drawn(project(level("a", layer("Collisions", "100/001", offset=offset)))) == drawn


def test_levels_keep_their_places_in_the_world(load):
    node = project(WEST, EAST)
    assert load.drawn(node) == ".####/....#"
    assert load.request(node)["origin"] == [-2, 1]
    assert load.drawn(node, "--level=east") == "..#"
    assert "origin" not in load.request(node, "--level=East")
    assert '"West", "East"' in load.refusal(node, "--level=North")
    assert load.drawn("map: map\nlevels: West\n", name="w.yaml") == ".#/.."
    assert load.drawn("map: map\nlevels: [West]\n", "--level=East", name="w.yaml") == "..#"


CELLAR = {**EAST, "identifier": "Cellar", "worldDepth": -1}
WORLDS = [
    {"identifier": "Town", "worldLayout": "GridVania", "levels": [WEST, EAST]},
    {"identifier": "Cave", "worldLayout": "Free", "levels": [WEST]},
]


@pytest.mark.parametrize(
    "node, advice, flag, drawn",
    [
        (project(WEST, EAST, layout="LinearHorizontal"), "--level NAME", "East", "..#"),
        (project(WEST, EAST, CELLAR), "--level depth=0", "depth=0", ".####/....#"),
        (project(EAST, {**CELLAR, "worldDepth": 0}), "overlap", "Cellar", "..#"),
        (project(WEST, {**EAST, "worldX": 1 << 20}), "--level NAME", "West", ".#/.."),
        (project(layout=None, worlds=WORLDS), "--level WORLD", "Town", ".####/....#"),
        (project(layout=None, worlds=WORLDS), '"Cave/West"', "Cave/West", ".#/.."),
    ],
)
def test_levels_that_are_not_one_map_need_a_choice(load, node, advice, flag, drawn):
    assert advice in load.refusal(node)
    assert load.drawn(node, "--level", flag) == drawn


def test_levels_in_their_own_files(load):
    stubs = [
        {**whole, "layerInstances": None, "externalRelPath": f"game/{whole['identifier']}.ldtkl"}
        for whole in (WEST, EAST)
    ]
    assert load.drawn(WEST, name="game/West.ldtkl") == ".#/.."
    assert load.drawn(project(*stubs), "--level=West") == ".#/.."
    assert "game/East.ldtkl: cannot open" in load.refusal(project(*stubs))
    load.write("game/East.ldtkl", EAST)
    assert load.drawn(project(*stubs)) == ".####/....#"


@pytest.mark.parametrize(
    "fields, cause",
    [
        ({"intGridCsv": [0]}, "a value for each cell"),
        ({"intGridCsv": None, "intGrid": []}, "LDtk 1.0 or later"),
        ({"intGridCsv": [0, "1"]}, "not an IntGrid value"),
        ({"__gridSize": 0}, "__gridSize must be"),
        ({"__pxTotalOffsetX": 1 << 40}, "__pxTotalOffsetX must be"),
        ({"__type": "Tiles"}, "no IntGrid layer"),
    ],
)
def test_damaged_projects_are_refused(load, fields, cause):
    node = level("a", layer("Collisions", "01"))
    node["layerInstances"][1].update(fields)
    assert cause in load.refusal(project(node))
