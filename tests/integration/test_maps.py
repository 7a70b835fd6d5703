"""Text, CSV, PNG and world files, through `pathyard load --dry-run`."""

import json
import pathlib
import random
import re
import struct
import zlib

import pytest
from loader import Loader

WORLD = [[1, 0, 1], [0, 1, 1]]
TEXT = ".#.\n#..\n"
COSTS = [[1, 0, 1], [0, 1, 2]]
CSV = "1,0,1\n0,1,2\n"


@pytest.fixture
def load(run, folder):
    return Loader(run, folder)


def png(rows, width, kind, depth=8, height=None, **chunks):
    """`kind` is PNG's colour type, and each row is its packed bytes."""
    header = struct.pack(">IIBBBBB", width, height or len(rows), depth, kind, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    out = b"\x89PNG\r\n\x1a\n"
    for name, data in {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}.items():
        body = name.encode() + data
        out += struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))
    return out


def grey16(*values):
    return png([struct.pack(f">{len(values)}H", *values)], len(values), 0, depth=16)


WHITE_BLACK_RED = png([[255, 255, 255, 0, 0, 0, 255, 0, 0]], 3, 2)


def picture(black, white, kind, **options):
    return png([sum(((black, white)[c] for c in row), []) for row in WORLD], 3, kind, **options)


@pytest.mark.parametrize(
    "clean", [TEXT, CSV, "type octile\nheight 2\nwidth 3\nmap\n.@.\n@..\n", "map: inner\n"]
)
def test_ways_of_saving_text_give_one_world(load, clean):
    load.write("inner", TEXT)
    for saved in [
        clean.rstrip(),
        "\n" + clean + "\n \n",
        *(clean.replace("\n", ending) for ending in ("\r\n", "\r", "\r\r\n", "  \n")),
        *(("\ufeff" + clean).encode(coding) for coding in ("utf-8", "utf-16-le", "utf-16-be")),
    ]:
        request = load.request(saved)
        terrain = COSTS if clean == CSV else WORLD
        assert request == dict(op="world.create", world="w", width=3, height=2, terrain=terrain)
    assert "UTF-16 needs a byte order mark" in load.refusal(clean.encode("utf-16-le"))


@pytest.mark.parametrize(
    "saved",
    [
        *(CSV.replace(",", separator) for separator in (";", "\t", " , ", "  ", "|")),
        "1.000e+00 0.000e+00 1E0\n0 1 2.000e+00\n",
        "sep=;\n1,0;0,00;1\n0;1;2\n",
        '"1","0",1.0,\n,,,\n00,+1,2,,\n"","",""\n',
    ],
)
def test_csv_dialects(load, saved):
    assert load.terrain(saved) == COSTS


SHEET = "x,,,x\n,,x,\n"
SHEET_FLAGS = ("--value", "x", "--default", "open")
SHEET_CELLS = [[0, 1, 1, 0], [1, 1, 0, 1]]


@pytest.mark.parametrize("top", ["Level 1,,,\n", ",Keep,,v2\n", "A,B,C,D\n", "Keep,,,\nDraft,,,\n"])
def test_the_default_does_not_make_cells_of_a_title(load, top):
    lines = top.count("\n")
    assert "--skip-rows 1" in load.refusal(top + SHEET, *SHEET_FLAGS)
    if lines > 1:
        assert "--skip-rows 2" in load.refusal(top + SHEET, *SHEET_FLAGS, "--skip-rows", "1")
    assert load.terrain(top + SHEET, *SHEET_FLAGS, "--skip-rows", str(lines)) == SHEET_CELLS
    whole = [[1] * 4] * lines + SHEET_CELLS
    assert load.terrain(top + SHEET, *SHEET_FLAGS, "--skip-rows", "0") == whole


@pytest.mark.parametrize(
    "top, flags", [("S,,,\n", ()), ("grass,grass,,\n", ()), ("spawn,,,\n", ("--value", "spawn=1"))]
)
def test_marks_in_the_first_row_are_no_title(load, top, flags):
    assert load.terrain(top + SHEET, *SHEET_FLAGS, *flags) == [[1] * 4] + SHEET_CELLS


def test_a_separator_after_each_row_is_not_taken_for_a_column_of_floor(load):
    saved, cells = SHEET.replace("\n", ",\n") + "x,,,x,\n" * 3, SHEET_CELLS + [[0, 1, 1, 0]] * 3
    assert "ends with a separator; give --value =1" in load.refusal(saved, *SHEET_FLAGS)
    assert load.terrain(saved, *SHEET_FLAGS, "--value", "=1") == [row + [1] for row in cells]
    with_margins = "".join("," + line for line in saved.splitlines(True))
    assert load.terrain(with_margins, *SHEET_FLAGS) == [[1, *row, 1] for row in cells]
    load.write("sheet.csv", saved)
    assert load.terrain("map: sheet.csv\nvalues: {x: 0}\ndefault: open\n") == cells


@pytest.mark.parametrize(
    "content, needs, flags, terrain",
    [
        ("#~\n.é\n", '"~", "é"', "--character ~=5 --character é", [[0, 5], [1, 0]]),
        ("01\n93\n", '"0", "1", "9", "3"', "--default value", [[0, 1], [9, 3]]),
        ("...\n\n.#\n", "map:2: the row has 0", "--pad 7", [[1, 1, 1], [7, 7, 7], [1, 0, 7]]),
        ("-1,4\n300,-1\n", '"-1", "300"', "--value -1=open --default 0", [[1, 0], [0, 1]]),
        ("-1,4\n", '"-1"', "--value -1 --default value", [[0, 4]]),
        (",a,b\n0,1,2\n", '"a", "", "b"', "--skip-rows 1 --skip-columns 1", [[1, 2]]),
        ("0,1,2,3\n1,1,0,2\n", "column numbers", "--skip-rows 1", [[1, 1, 0, 2]]),
        ("1,2,3,4\n", "--skip-rows 0", "--skip-rows 0", [[1, 2, 3, 4]]),
        ("1,,1\n,0,\n", 'values ""', "--value =2 --default value", [[1, 2, 1], [2, 0, 2]]),
        ("1,1,1\n1,1", "map:2: the row has 2 cells", "--pad blocked", [[1, 1, 1], [1, 1, 0]]),
        ("height 1\nwidth 3\nmap\n.Tx", "'x'", "--character T=4 --default 9", [[1, 4, 9]]),
        (png([[9, 200]], 2, 0), '"#090909", "#c8c8c8"', "--threshold 128", [[0, 1]]),
        (png([[9, 255]], 2, 0), '"#090909"', "--default value", [[9, 255]]),
        (png([[0, 0, 255, 0, 0, 0]], 2, 2), '"#0000ff"', "--colour 0000FF=5", [[5, 0]]),
        (png([[7, 0, 0, 255]], 2, 4), '"transparent"', "--colour transparent=1", [[1, 0]]),
        (png([[0, 0, 0, 255]], 2, 4), '"transparent"', "--default open", [[1, 0]]),
        (WHITE_BLACK_RED, '"#ff0000"', "--default open", [[1, 0, 1]]),
        (WHITE_BLACK_RED, '"#ff0000"', "--default blocked", [[1, 0, 0]]),
        (WHITE_BLACK_RED, '"#ff0000"', "--colour ff0000 --default 3", [[1, 0, 0]]),
        (WHITE_BLACK_RED, '"#ff0000"', "--colour ffffff --default 3", [[0, 3, 3]]),
        (grey16(1, 0, 5, 255), "at most 255", "--default value", [[1, 0, 5, 255]]),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_it_needs(load, content, needs, flags, terrain):
    refusal = load.refusal(content)
    assert needs in refusal and flags.split()[0] in refusal
    assert load.terrain(content, *flags.split()) == terrain


@pytest.mark.parametrize(
    "content, advice, terrain",
    [
        ("0,0,1,\n0,1,1\n", "--value 0=open --value 1=blocked", [[1, 1, 0], [1, 0, 0]]),
        ("0,0,1,\n0,1,1\n", "--value 0=blocked --value 1=open", [[0, 0, 1], [0, 1, 1]]),
        ("0,0\n", "--value 0=open --value 1=blocked", [[1, 1]]),
        ("0,255\n", "--value 0=open --value 255=blocked", [[1, 0]]),
        ("0.0 100.0\n", "--value 0=open --value 100=blocked", [[1, 0]]),
        ("1,255,3\n", "--value 255=blocked --default value", [[1, 0, 3]]),
        ("1,255,3\n", "--default value", [[1, 255, 3]]),
        ("011\n000\n", "--character 0=open --character 1=blocked", [[1, 0, 0], [1, 1, 1]]),
        ("1001\n", "--character 0=open --character 1=blocked", [[0, 1, 1, 0]]),
        ("01" * 40, "--character 0=open --character 1=blocked", [[1, 0] * 40]),
    ],
)
def test_a_csv_of_another_convention_is_refused_with_the_flags_to_copy(
    load, content, advice, terrain
):
    assert advice in load.refusal(content, name="m.csv")
    assert load.terrain(content, *advice.split(), name="m.csv") == terrain


def test_a_legend_does_not_make_rows_of_characters_a_column(load):
    assert "--character" in load.refusal("011\n000\n", "--value=1", "--default=open")
    assert "end each line with a comma" in load.refusal("10\n20\n", name="m.csv")
    assert load.terrain("10,\n20,\n", name="m.csv") == [[10], [20]]


@pytest.mark.parametrize("separator", ",;\t|")
def test_blank_cells_are_floor_wherever_the_walls_are(load, separator):
    chance = random.Random(separator)
    for _ in range(12):
        terrain = [[int(chance.random() > 0.2) for _ in range(4)] for _ in range(3)]
        terrain[chance.randrange(3)][chance.randrange(4)] = 0
        sheet = "".join(separator.join(["x", ""][t] for t in row) + "\n" for row in terrain)
        assert load.terrain(sheet, "--value=x", "--default=open") == terrain, sheet
        assert load.terrain(sheet, "--value=x", "--value==open") == terrain, sheet
        text = sheet.replace("x", "#").replace("\n", separator + "\n")
        text = re.sub(f"(#?)[{separator}]", lambda cell: cell[1] or " ", text)
        assert load.terrain(text, "--default=open", name="m.txt") == terrain, text


def test_the_advice_for_blank_cells_does_not_crop_the_sheet(load):
    sheet = "x,x,\nx,,\n,,\n"
    assert "--value =TERRAIN for empty cells" in load.refusal(sheet, "--value=x")
    assert load.terrain(sheet, "--value=x", "--value==5") == [[0, 0, 5], [0, 5, 5], [5, 5, 5]]


def test_a_short_row_of_blanks_does_not_shift_the_sheet(load):
    assert load.terrain(",\n,,x\n", "--value=x", "--default=open") == [[1, 1, 1], [1, 1, 0]]


def test_blanks_round_a_full_sheet_are_padding(load):
    padded = ",,,\n-1,7,,\n-1,-1,,\n,,,\n"
    assert load.terrain(padded, "--value=-1=open", "--default=blocked") == [[1, 0], [1, 1]]
    assert load.terrain("   \n.#~ \n   \n", "--default=open") == [[1, 0, 1]]


def test_a_first_row_of_one_value_does_not_make_the_sheet_a_column(load):
    flags = ["--value=x", "--default=open"]
    assert "--pad" in load.refusal("x\no,x\n", *flags)
    assert load.terrain("x\no,x\n", *flags, "--pad=open") == [[0, 1], [1, 0]]
    world = "map: map\nvalues: {x: 0}\ndefault: open\n"
    assert load.terrain(world, name="w.yaml") == [[0, 0], [1, 0]]


def test_letter_case(load):
    assert load.terrain("x,X,Mud,\n", "--value=x", "--value=MUD=4") == [[0, 0, 4]]
    assert load.terrain("x,X\n", "--value=x", "--value=X=4") == [[0, 4]]
    flags = ["--character=x", "--default=open"]
    assert "--character X=TERRAIN" in load.refusal("xX-\n", *flags)
    assert load.terrain("xX-\n", *flags, "--character=X=blocked") == [[0, 0, 1]]


def test_16_bit_pictures_that_use_the_range_are_scaled(load):
    assert load.terrain(grey16(0, 257, 514, 65535), "--default=value") == [[0, 1, 2, 255]]
    assert "would make 1 a wall" in load.refusal(grey16(1, 1000), "--default=value")
    assert load.terrain(grey16(1, 1000), "--threshold=2") == [[0, 1]]


ROS = "image: lab.pgm\nresolution: 0.05\norigin: [-1.0, -2.0, 0.0]\nnegate: 0\n"


@pytest.mark.parametrize(
    "name, content, said",
    [
        ("a.tscn", '[gd_scene format=3]\n\n[node name="Map" type="TileMap"]\n', "Godot scene"),
        ("a.tres", '\ufeff[gd_resource type="TileSet"]\n', "Godot resource"),
        ("a.scn", b"RSRC\0\0\0\0", "Godot scene"),
        ("a.unity", "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!1 &1\n", "Unity scene"),
        ("a.yaml", ROS, 'ROS map; save its picture "lab.pgm" as PNG'),
        ("a.pgm", b"P5\n3 1\n255\n\xfe\xcd\0", "ROS map"),
        ("a.pgm", "P2\n3 1\n255\n254 205 0\n", "ROS map"),
        ("a.world", '{"maps": [{"fileName": "a.tmx"}], "type": "world"}', "Tiled world"),
        ("a.world", '{"patterns": [{"regexp": "a"}]}', "Tiled world"),
        ("a.tiled-project", '{"folders": ["."], "propertyTypes": []}', "Tiled project"),
        ("a.json", '{"ogmoVersion": "3.4.0", "layers": []}', "Ogmo"),
        ("a.png", b"\xff\xd8\xff\xe0\0\x10JFIF", "JPEG"),
        ("a.xlsx", b"PK\3\4\0\0", "export the sheet as CSV"),
    ],
)
def test_other_formats_are_named(load, name, content, said):
    assert said in load.refusal(content, name=name)
    assert said in load.refusal(content, "--default=open", name=name)


def test_the_advice_for_a_ros_map_opens_only_free_cells(load):
    advice = re.search(r"--threshold \d+", load.refusal(ROS, name="a.yaml"))[0]
    assert load.terrain(png([[254, 205, 0]], 3, 0), *advice.split()) == [[1, 0, 0]]


def test_spaces_are_cells_once_the_legend_names_them(load):
    assert load.terrain(" # \n#  \n", "--character", " =1") == WORLD


def test_kinds_of_png_give_one_world(load):
    for saved in [
        picture([0], [255], 0, gAMA=struct.pack(">I", 100000)),
        picture([0] * 3, [255] * 3, 2, zTXt=b"a\0\0" + zlib.compress(bytes(20 << 20))),
        picture([0] * 6 + [255] * 2, [255] * 8, 6, depth=16),
        picture([1], [0], 3, PLTE=b"\xff\xff\xff\0\0\0"),
        png([[0b10100000], [0b01100000]], 3, 0, depth=1),
    ]:
        assert load.terrain(saved) == WORLD


@pytest.mark.parametrize(
    "content, cause",
    [
        (picture([0], [255], 0)[:-6], "cut short"),
        (picture([0], [255], 0)[:20], "cut short"),
        (png([[0]], 100000, 0, height=100000), "over the limit of 8192"),
        (png([bytes(1 << 24)], 1, 0), "not a valid PNG"),
        ("." * 8193, "over the limit of 8192"),
        ("1,1\n" * 8193, "over the limit of 8192"),
        (b"\3\4\0\0", "neither text nor a PNG"),
        (b".\xe9.\n", "not UTF-8"),
        ("\x1b[2J\n", '"?", "["'),
    ],
    ids=range(9),
)
def test_bad_files_are_refused(load, content, cause):
    assert cause in load.refusal(content)


def test_a_world_file(load):
    load.write("in/cave.txt", "#~.\n")
    world = """
        map: cave.txt
        grid: odd-r
        origin: [-3, 1]
        characters: {"~": 5, ".": 2}
        changes:
        - {do: switch, name: "7", active: false}
        profiles:
          hover: &hover {costs: {0: 2}, tags: [red]}
          big: {<<: *hover, size: 2}
        areas:
          7: {rect: [0, 0, 1, 1], block: true}
        links:
        - {name: stairs, from: [-3, 1], to: [-1, 1], cost: 3}
        fences:
          river: {edges: [[[0, 0], [1, 0]]]}
    """
    request = load.request(world, "--character", ".=9", name="in/cave.yaml")
    assert request["terrain"] == [[0, 5, 9]]
    assert (request["grid"], request["origin"]) == ("odd-r", [-3, 1])
    assert request["changes"] == [
        {"do": "profile", "name": "hover", "costs": {"0": 2}, "tags": ["red"]},
        {"do": "profile", "name": "big", "costs": {"0": 2}, "tags": ["red"], "size": 2},
        {"do": "area", "name": "7", "rect": [0, 0, 1, 1], "block": True},
        {"do": "link", "name": "stairs", "from": [-3, 1], "to": [-1, 1], "cost": 3},
        {"do": "fence", "name": "river", "edges": [[[0, 0], [1, 0]]]},
        {"do": "switch", "name": "7", "active": False},
    ]
    assert load.run("load", "w", "in/cave.yaml", "--dry-run") == (
        "would load w, 3 x 1\nplain text map, odd-r grid from -3,1, 33.3% blocked (1 of 3 cells)\n"
        "with 2 profiles, 1 area, 1 link, 1 fence\n"
    )


def test_yaml_spellings(load):
    load.write("no", TEXT)
    world = """
        map: no
        default:
        profiles:
          a: &a {size: 1, tags: [on, 007]}
          b: &b {size: 2, diagonal: never}
          c: {<<: [*a, *b]}
        areas:
        - {name: off, rect: [0, 0, 1, 1], block: Yes, gate: on, except: [no]}
        changes:
        - {do: switch, name: off, active: NO}
    """
    changes = load.request(world, name="w.yaml")["changes"]
    assert changes[2:] == [
        {"do": "profile", "name": "c", "size": 1, "tags": ["on", "007"], "diagonal": "never"},
        dict(do="area", name="off", rect=[0, 0, 1, 1], block=True, gate=True, **{"except": ["no"]}),
        {"do": "switch", "name": "off", "active": False},
    ]


RELEASED = pathlib.Path(__file__).parents[1] / "fixtures" / "world-files-1"


@pytest.mark.parametrize("world", sorted(RELEASED.glob("*.yaml")), ids=lambda path: path.stem)
def test_world_files_of_level_1_keep_their_meaning(run, world):
    """requests.json is what the release that brought them printed."""
    expected = json.loads((RELEASED / "requests.json").read_text())[world.stem]
    if ".tmx" in world.read_text():
        expected = {**expected, "cell_size": 16}  # which only world coordinates use
    assert json.loads(run("load", "w", world, "--dry-run", "--json")) == expected


def test_a_world_file_reports_what_is_ambiguous(run):
    said = run("load", "w", RELEASED / "zeros-and-ones.yaml", "--dry-run")
    assert "ambiguous: it holds only 0 and 1" in said


def test_a_world_files_default_leaves_a_picture_its_walls_and_its_floor(load):
    load.write("m.png", WHITE_BLACK_RED)
    for keys, terrain in [
        ("default: open", [1, 0, 1]),
        ("default: blocked", [1, 0, 0]),
        ("default: open\ncolours: {'#000000': open}", [1, 1, 1]),
    ]:
        assert load.terrain(f"map: m.png\n{keys}\n") == [terrain]


@pytest.mark.parametrize(
    "name, keys",
    [
        ("no good", ""),
        ("w", "profiles: {big: {size: 99}}"),
        ("w", "areas: {a: {rect: [0, 0, 1, 1], blok: true}}"),
        ("w", "links: {a: {from: [0, 0], to: [9, 9], cost: 1}}"),
        ("w", "changes: [{do: switch, name: gone, active: false}]"),
        ("w", "origin: [2000000000, 0]"),
    ],
)
def test_a_dry_run_refuses_what_a_load_does(load, run, server, worker, name, keys):
    load.write("m", TEXT)
    command = ["load", name, load.write("w.yaml", f"map: m\n{keys}\n")]
    said = run(*command, "--redis", server.url, status=1)
    assert "(bad_request)" in said or "(too_large)" in said
    assert run(*command, "--dry-run", status=1) == said
    assert run(*command, "--dry-run", "--json", status=1) == said


ALIAS_BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    "world, cause",
    [
        ("map: w.yaml\n", "w.yaml:1: map: w.yaml is a world file"),
        ("map: gone\n", "gone: cannot open it"),
        ("map: .\n", "not a regular file"),
        ("default: 1\n", "must name its map"),
        ("map: m\nlayer: {a: 0}\n", 'w.yaml:2: unknown key "layer"'),
        ("map: m\ncharacters:\n  a: 1\n  b: 256\n", "w.yaml:4: characters: expected a whole"),
        ("map: m\ncolours:\n  #000000: 0\n", "in quotes"),
        ("map: m\nlayers: {a: 0}\n", "does not apply to this plain text map"),
        ("map: m\nmap: m\n", "given twice"),
        ("map: m\nareas: [1]\n", "w.yaml:2: areas"),
        ("map: m\n---\nmap: m\n", "only one"),
        ("map: m\nareas: &a [*a]\n", "no anchor"),
        ("map: [m\n", "not valid YAML"),
        ("map: " + "[" * 100, "nested too deeply"),
        (ALIAS_BOMB, "aliases expand"),
    ],
)
def test_bad_world_files_are_refused(load, world, cause):
    load.write("m", TEXT)
    assert cause in load.refusal(world, name="w.yaml")


def test_flags_go_with_every_command_that_takes_a_map(load, run):
    load.write("m", ".~.\n")
    ask = ["path", "--map", "m", "0,0", "2,0"]
    assert run(*ask, "--character", "~=5").startswith("found, cost 6\n")
    assert "--character: expected" in run(*ask, "--character", "~=wet", status=2)
    assert "goes with --map" in run("reach", "w", "0,0", "1,0", "--layer", "a", status=2)
    assert "goes with --dry-run" in run("load", "w", "m", "--json", status=2)


def test_loading_into_the_service(load, run, server, client, start_worker, folder):
    load.write("m.csv", "1,3,1,1,1\n")
    load.write("w.yaml", "map: m.csv\norigin: [-4, 0]\n")
    said = run("load", "a", "w.yaml", "--redis", server.url).splitlines()
    assert said[0].startswith("loaded a, 5 x 1, as version ")
    assert said[1] == "CSV map, square grid from -4,0, 0.0% blocked (0 of 5 cells)"
    assert client.cost("a", (-4, 0), (0, 0)) == 6

    load.write("settings.yaml", "worlds:\n- {name: b, file: w.yaml}\n")
    second = start_worker(server.url, arguments=["--config", str(folder / "settings.yaml")])
    second.wait_for_log("loaded a world")
    assert client.cost("b", (-4, 0), (0, 0)) == 6
