"""Text, CSV, PNG and world files, through `pathyard load --dry-run`."""

import struct
import zlib

import pytest
from loader import Loader

WORLD = [[1, 0, 1], [0, 1, 1]]
TEXT = ".#.\n#..\n"
CSV = "1,0,1\n0,1,1\n"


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
        *(clean.encode(coding) for coding in ("utf-8-sig", "utf-16", "utf-16-be")),
    ]:
        request = load.request(saved)
        assert request == dict(op="world.create", world="w", width=3, height=2, terrain=WORLD)


@pytest.mark.parametrize(
    "saved",
    [
        *(CSV.replace(",", separator) for separator in (";", "\t", " , ", "  ", "|")),
        "1.000e+00 0.000e+00 1E0\n0 1 1.000e+00\n",
        "sep=;\n1,0;0,00;1\n0;1;1\n",
        '"1","0",1.0,\n,,,\n00,+1,1,,\n"","",""\n',
    ],
)
def test_csv_dialects(load, saved):
    assert load.terrain(saved) == WORLD


@pytest.mark.parametrize(
    "content, needs, flags, terrain",
    [
        ("#~\n.é\n", '"~", "é"', "--character ~=5 --character é", [[0, 5], [1, 0]]),
        ("01\n93\n", '"0", "1", "9", "3"', "--default value", [[0, 1], [9, 3]]),
        ("...\n\n.#\n", "map:2: the row has 0", "--pad 7", [[1, 1, 1], [7, 7, 7], [1, 0, 7]]),
        ("-1,4\n300,-1\n", '"-1", "300"', "--value -1=open --default 0", [[1, 0], [0, 1]]),
        ("-1,4\n", '"-1"', "--value -1 --default value", [[0, 4]]),
        (",a,b\n0,1,2\n", '"", "a", "b"', "--skip-rows 1 --skip-columns 1", [[1, 2]]),
        ("0,1,2,3\n1,1,0,1\n", "column numbers", "--skip-rows 1", [[1, 1, 0, 1]]),
        ("1,2,3,4\n", "--skip-rows 0", "--skip-rows 0", [[1, 2, 3, 4]]),
        ("1,,1\n,0,\n", 'values ""', "--value =2 --default value", [[1, 2, 1], [2, 0, 2]]),
        ("1,1,1\n1,1", "map:2: the row has 2 cells", "--pad blocked", [[1, 1, 1], [1, 1, 0]]),
        ("height 1\nwidth 3\nmap\n.Tx", "'x'", "--character T=4 --default 9", [[1, 4, 9]]),
        (png([[9, 200]], 2, 0), '"#090909", "#c8c8c8"', "--threshold 128", [[0, 1]]),
        (png([[9, 255]], 2, 0), '"#090909"', "--default value", [[9, 255]]),
        (png([[0, 0, 255, 0, 0, 0]], 2, 2), '"#0000ff"', "--colour 0000FF=5", [[5, 0]]),
        (png([[7, 0, 0, 255]], 2, 4), '"transparent"', "--colour transparent=1", [[1, 0]]),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_it_needs(load, content, needs, flags, terrain):
    refusal = load.refusal(content)
    assert needs in refusal and flags.split()[0] in refusal
    assert load.terrain(content, *flags.split()) == terrain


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
        (b"PK\3\4\0\0", "neither text nor a PNG"),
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
        - {name: stairs, from: [0, 0], to: [2, 0], cost: 3}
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
        {"do": "link", "name": "stairs", "from": [0, 0], "to": [2, 0], "cost": 3},
        {"do": "fence", "name": "river", "edges": [[[0, 0], [1, 0]]]},
        {"do": "switch", "name": "7", "active": False},
    ]
    assert load.run("load", "w", "in/cave.yaml", "--dry-run") == (
        "would load w, 3 x 1\nplain text map, odd-r grid from -3,1, 33.3% blocked (1 of 3 cells)\n"
        "with 2 profiles, 1 area, 1 link, 1 fence\n"
    )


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
