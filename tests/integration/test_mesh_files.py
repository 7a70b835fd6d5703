"""Mesh files as people save them: each bakes as a clean one does, or is refused with its cause."""

import copy
import math
import re
import shutil
import struct
import subprocess

import pytest
from harness import clean_environment
from meshes import box, bridge, embedded, glb, gltf, moved, obj, slab, with_uri

CLEAN = obj(bridge())
DOCUMENT, DATA = gltf({"stone": bridge()})


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def bake(baker, folder):
    """bake(name, content, *flags) gives the exported world."""

    def run_baker(name, content, *flags):
        write(folder / name, content)
        done = subprocess.run([baker, name, "out", *flags], cwd=folder, capture_output=True)
        assert done.returncode == 0, done.stderr
        return (folder / "out").read_bytes()

    return run_baker


def changed(change):
    document = copy.deepcopy(DOCUMENT)
    change(document)
    return document


def add_missing_texture(document):
    document["extensionsUsed"] = document["extensionsRequired"] = ["EXT_texture_webp"]
    document["images"] = [{"uri": "gone.webp"}]
    document["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    document["materials"][0]["pbrMetallicRoughness"] = {"baseColorTexture": {"index": 0}}


def each_face(spell):
    return re.sub(r"(?m)^f (.*)", lambda face: spell(*face[1].split()), CLEAN)


SAME = {
    "crlf.obj": CLEAN.replace("\n", "\r\n"),
    "mark.obj": "\ufeff" + CLEAN,
    "wide.obj": CLEAN.encode("utf-16"),
    "UPPER.OBJ": CLEAN,
    "no-extension": CLEAN.rstrip(),
    "indented.obj": re.sub(r"(?m)^", "  ", CLEAN.replace(" ", "\t")),
    "negative.obj": each_face(lambda *_: "f -4 -3 -2 -1 # a quad"),
    "triangles.obj": each_face(lambda a, b, c, d: f"f {a} {b} {c}\nf {a} {c} {d}"),
    "normals.obj": each_face(lambda *corners: "f " + " ".join(f"{i}/9/9" for i in corners)),
    "continued.obj": each_face(lambda a, b, c, d: f"f {a} {b} \\\n{c} {d}"),
    "colours.obj": re.sub(r"(?m)^(v .*)", r"\1 0.5 0.5 0.5 1", CLEAN),
    "commas.obj": re.sub(r"(?m)^v (\d+)", r"v \1,0", CLEAN),
    "no-mtl.obj": "mtllib gone.mtl\no caf\xe9\nusemtl stone\ns off\n".encode("latin-1")
    + CLEAN.encode()
    + b"l 1 2\n",
    "level.glb": glb(DOCUMENT, DATA),
    "LEVEL.GLB": glb(DOCUMENT, DATA),
    "embedded.gltf": embedded(DOCUMENT, DATA),
    "mark.gltf": "\ufeff" + embedded(DOCUMENT, DATA),
    "beside.gltf": with_uri(DOCUMENT, "my%20level.bin"),
    "unencoded.gltf": with_uri(DOCUMENT, "my level.bin"),
    "texture.glb": glb(changed(add_missing_texture), DATA),
}


@pytest.mark.parametrize("name", SAME)
def test_a_variant_bakes_as_the_clean_file_does(bake, folder, name):
    write(folder / "my level.bin", DATA)
    assert bake(name, SAME[name]) == bake("clean.obj", CLEAN)


def test_a_concave_face_keeps_its_notch(bake):
    outline = [(9, 0), (0, 0), (0, 9), (3, 9), (3, 3), (6, 3), (6, 9), (9, 9)]
    parts = slab(0, 0, 9, 3, 0) + slab(0, 3, 3, 9, 0) + slab(6, 3, 9, 9, 0)
    assert bake("u.obj", obj([[(x, 0, z) for x, z in outline]])) == bake("parts.obj", obj(parts))


def test_transforms_and_mirrors_keep_ground_facing_up(bake):
    level = bridge() + box(15, 15, 18, 18, 0, 1.5)
    clean = bake("clean.obj", obj(level))
    mirror_image = [face[::-1] for face in moved(level, lambda x, y, z: (-x, y, z))]
    assert bake("mirror.obj", obj(mirror_image), "--scale", "-1,1,1") == clean
    assert (
        bake("half.obj", obj(moved(level, lambda *at: tuple(n / 2 for n in at))), "--scale=2")
        == clean
    )
    mirroring = [{"mesh": 0, "scale": [-1, 1, 1]}]
    assert bake("mirror.glb", glb(*gltf({"m": mirror_image}, mirroring))) == clean
    assert bake("twice.glb", glb(*gltf({"m": level}, mirroring)), "--scale", "-1,1,1") == clean

    # The inner node stands a level with z up upright, and the outer one moves it.
    lying = moved(level, lambda x, y, z: ((x - 6) / 2, -z / 2, y / 2))
    inner = {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1]}
    outer = {"children": [1], "translation": [6, 0, 0], "scale": [2, 2, 2]}
    assert bake("nested.glb", glb(*gltf({"m": lying}, [outer, inner], [0]))) == clean


def test_skipped_nodes_take_their_children_and_groups_along(bake):
    clean, crate = bake("clean.obj", CLEAN), box(15, 15, 18, 18, 0, 1.5)
    nodes = [{"mesh": 0}, {"name": "Props", "children": [2]}, {"mesh": 1}]
    file = glb(*gltf({"stone": bridge(), "wood": crate}, nodes, [0, 1]))
    assert bake("props.glb", file) != clean
    assert bake("props.glb", file, "--skip-node", "props") == clean
    text = obj("o Props", "g lid", crate[:1], "o Level", bridge(), "o Props", "g body", crate[1:])
    assert bake("props.obj", text, "--skip-node", "Props") == clean
    assert bake("props.obj", text, "--skip-node", "lid", "--skip-node", "body") == clean


def require(extension):
    return changed(lambda document: document.update(extensionsRequired=[extension]))


UPRIGHT = obj(moved(slab(0, 0, 30, 20, 0), lambda x, y, z: (x, -z, y)))
TOWER = obj(*[slab(0, 0, 4, 4, 3 * storey) for storey in range(65)])
REFUSED = [
    ("a.obj", "", [], "empty"),
    ("a.obj", "# nothing\nv 0 0 0\n", [], "empty: the mesh has no faces"),
    ("a.obj", CLEAN[:-7], [], "a.obj:15: a face needs three vertices"),
    ("a.obj", CLEAN + "v 1 2", [], "a.obj:16: a vertex needs three numbers"),
    (
        "a.obj",
        CLEAN.replace("v 30", "v nan", 1),
        [],
        'a.obj:3: expected a finite number, not "nan"',
    ),
    ("a.obj", CLEAN + "f 1 2 99\n", [], "a.obj:16: a face uses vertex 99, but the file has 12"),
    ("a.obj", CLEAN + "f 1 2 -13\n", [], 'a face uses vertex "-13"'),
    ("a.obj", b"\x7fELF\0\0", [], "damaged"),
    ("a.glb", "version https://git-lfs.github.com/spec/v1\n", [], "git lfs pull"),
    ("a.fbx", b"Kaydara FBX Binary  \0", [], "an FBX model; export it as GLB"),
    ("a.glb", glb(DOCUMENT, DATA)[:-9], [], "cut short"),
    ("a.gltf", embedded(DOCUMENT, DATA)[:-9], [], "cut short"),
    ("a.gltf", with_uri(DOCUMENT, "gone.bin"), [], "cannot open gone.bin, which has its geometry"),
    ("a.gltf", with_uri(DOCUMENT, "short.bin"), [], "short.bin is cut short"),
    ("a.gltf", '{"asset": {"version": "2.0"}}', [], "empty"),
    ("a.gltf", '{"asset": {"version": "1.0"}}', [], "not glTF 2.0"),
    ("a.glb", glb(DOCUMENT, DATA[:-4] + struct.pack("<I", 99)), [], "damaged"),
    ("a.glb", glb(DOCUMENT, struct.pack("<f", math.inf) + DATA[4:]), [], "damaged"),
    ("a.glb", glb(changed(lambda d: d["accessors"][0].update(count=10**9)), DATA), [], "damaged"),
    ("a.glb", glb(changed(lambda d: d["nodes"][0].update(children=[0])), DATA), [], "damaged"),
    ("a.glb", glb(require("EXT_meshopt_compression"), DATA), [], "needs EXT_meshopt_compression"),
    ("a.obj", UPRIGHT, [], "give --up z"),
    ("a.obj", obj(slab(0, 0, 30, 20, 0)), ["--up", "z"], "give --up y"),
    ("a.obj", obj([slab(0, 0, 30, 20, 0)[0][::-1]]), [], "faces point down"),
    ("a.obj", CLEAN, ["--scale", "0.01"], "too small for the agent; check --scale"),
    ("a.obj", CLEAN, ["--scale", "100"], "10000 x 7000 cells.*--cell-size.*--clip.*--scale"),
    ("a.obj", obj(slab(0, 0, 2400, 2400, 0) * 2), [], "128000000 cells.*--cell-size"),
    ("a.obj", CLEAN, ["--clip", "50,50,60,60"], "no walkable ground within --clip"),
    ("a.obj", obj(slab(0, 0, 9, 9, 0), [slab(0, 0, 9, 9, 1)[0][::-1]]), [], "--agent-height"),
    ("a.obj", obj(slab(0, 0, 9, 9, 0), slab(0, 0, 9, 9, 1e9)), [], "heights from 0 to 1e"),
    ("a.obj", TOWER, [], "limit of 64 floors; check --scale"),
    ("a.obj", CLEAN, ["--default", "0"], "terrain 0"),
    ("a.obj", CLEAN, ["--cell-size", "0.05"], "--cell-size of at least 0.075"),
    ("a.obj", CLEAN, ["--scale", "1,0,1"], "--scale must not be 0"),
    ("a.glb", glb(DOCUMENT, DATA), ["--material", "ston=2"], 'no material "ston"; it has "stone"'),
    ("a.obj", "o Level\n" + CLEAN, ["--skip-node", "Props"], 'no node "Props"; it has "Level"$'),
    ("a.obj", "o Level\n" + CLEAN, ["--skip-node", "Level"], "no faces that --skip-node leaves"),
    ("a.obj", CLEAN, ["--threshold", "9"], "--threshold .* does not apply to this mesh"),
    ("a.txt", "..\n..\n", ["--up", "z"], "--up .* does not apply to this plain text map"),
]


@pytest.mark.parametrize("name, content, flags, cause", REFUSED, ids=[row[3] for row in REFUSED])
def test_a_refusal_names_its_cause(baker, run, folder, name, content, flags, cause):
    write(folder / name, content)
    write(folder / "short.bin", DATA[:20])
    assert re.search(cause, run("load", "w", name, "--dry-run", *flags, status=1))


@pytest.mark.parametrize(
    "flag", ["scale=1,2", "clip=1,2,3", "up=x", "max-slope=91", "agent-radius=-1", "max-climb=nan"]
)
def test_a_bad_value_is_a_mistake_of_usage(run, flag):
    message = run("load", "w", "a.obj", "--dry-run", "--" + flag, status=2)
    assert f"--{flag.split('=')[0]}: expected" in message


def test_the_baker_is_found_on_the_path_or_asked_for(baker, program, folder):
    write(folder / "a.obj", CLEAN)
    alone = shutil.copy(program, folder)

    def load(path):
        command = [alone, "load", "w", "/dev/stdin", "--dry-run"]
        environment = {**clean_environment(), "PATH": str(path)}
        return subprocess.run(command, env=environment, input=CLEAN, capture_output=True, text=True)

    assert "a mesh needs the program pathyard-bake" in load(folder).stderr
    assert "2 floors" in load(baker.parent).stdout


def test_the_program_links_neither_library(program):
    libraries = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    assert "libc." in libraries and "assimp" not in libraries and "Recast" not in libraries
