"""World files that list floors."""

import json

import pytest
from harness import path_job

TILED = """
<map orientation="orthogonal" width="3" height="2" tilewidth="{size}" tileheight="{size}">
<objectgroup id="1" name="Collision">
<object id="1" name="door" x="{size}" y="0" width="{size}" height="{size}">
<properties><property name="active" type="bool" value="{active}"/></properties></object>
</objectgroup></map>"""

HOUSE = """
floors:
  - ground.txt
  - {map: loft.csv, origin: [2, 0], values: {9: blocked}, default: value}
characters: {"~": 3}
ramps:
  stair: {edges: [[[1, 0, 0], [2, 0, 1]]]}
links:
  hatch: {from: [4, 1, 1], to: [0, 1, 0], cost: 1}
fences:
  rail: {floor: 1, edges: [[[2, 0], [2, 1]]]}
areas:
  rug: {floor: 1, rect: [3, 0, 1, 1], cost: 5}
profiles:
  default: {diagonal: never}
"""


@pytest.fixture
def files(folder):
    (folder / "ground.txt").write_text("..#\n.~.\n")
    (folder / "loft.csv").write_text("1,1,9\n1,1,1\n")
    (folder / "open.tmx").write_text(TILED.format(size=16, active="false"))
    (folder / "shut.tmx").write_text(TILED.format(size=16, active="true"))
    (folder / "large.tmx").write_text(TILED.format(size=32, active="true"))
    (folder / "level.obj").write_text("v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\n")
    return lambda text: (folder / "world.yaml").write_text(text)


def test_each_floor_has_its_own_map_and_legend(files, run):
    files(HOUSE)
    request = json.loads(run("load", "w", "world.yaml", "--dry-run", "--json"))
    assert (request["width"], request["height"], request["floors"]) == (5, 2, 2)
    assert request["terrain"] == [
        [1, 1, 0, 0, 0],
        [1, 3, 1, 0, 0],
        [0, 0, 1, 1, 0],
        [0, 0, 1, 1, 1],
    ]
    assert "2 floors" in run("load", "w", "world.yaml", "--dry-run")

    flagged = run("load", "w", "world.yaml", "--dry-run", "--json", "--value", "9=7")
    assert json.loads(flagged)["terrain"][2] == [0, 0, 1, 1, 7]


def test_ramps_links_fences_and_areas_take_floors(files, run, server, client):
    files(HOUSE)
    run("load", "w", "world.yaml", "--redis", server.url)
    up = client.ok(path_job("w", [0, 0], [2, 1, 1], output="cells"))["results"][0]
    assert up["path"] == [[0, 0, 0], [1, 0, 0], [2, 0, 1], [3, 0, 1], [3, 1, 1], [2, 1, 1]]
    assert up["cost"] == 9
    assert client.cost("w", [4, 1, 1], [0, 0]) == 2


def test_tiled_objects_land_on_their_floor_under_names_of_their_own(files, run, server, client):
    files("floors: [shut.tmx, open.tmx, shut.tmx]\nprofiles: {default: {diagonal: never}}")
    printed = run("load", "w", "world.yaml", "--redis", server.url)
    assert '"floor1/door", "floor2/door"' in printed and "cell size 16," in printed
    assert [client.cost("w", [0, 0, floor], [2, 0, floor]) for floor in range(3)] == [4, 2, 4]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("floors: 2", "world.yaml:1: floors: expected a list of 1 to 64 maps"),
        ("floors: [" + "ground.txt," * 65 + "]", "1 to 64 maps"),
        ("map: shut.tmx\nfloors: [shut.tmx]", "expected map or floors, not both"),
        ("floors:\n- shut.tmx\n- {default: 2}", "world.yaml:3: a floor must name its map"),
        ("floors:\n- {map: shut.tmx, areas: {}}", 'a floor has no key "areas"'),
        ("floors:\n- {map: shut.tmx, pad: 1}", "shut.tmx: --pad (world file: pad) does not apply"),
        ("floors: [shut.tmx]\nthreshold: 9", "--threshold (world file: threshold) does not apply"),
        ("floors: [shut.tmx, gone.txt]", "gone.txt: cannot open it"),
        ("floors: [shut.tmx, large.tmx]", "floor 1 has a cell size of 32"),
        ("floors: [shut.tmx, level.obj]", "level.obj has floors of its own"),
        ("floors: [shut.tmx, {map: loft.csv, origin: [9000, 0]}]", "over the limit of 8192"),
        ("floors: [shut.tmx]\nramps: {r: {edges: [[[0, 0, 0], [1, 0, 1]]]}}", "floor"),
    ],
)
def test_a_refusal_names_its_cause(files, run, text, cause):
    files(text)
    assert cause in run("load", "w", "world.yaml", "--dry-run", status=1)
