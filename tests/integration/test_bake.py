"""Baked levels, as a game sees them. The meshes are simulated."""

import collections
import math
import os
import random

import pytest
from meshes import box, bridge, glb, gltf, moved, obj, slab

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 8))
GRIDS = ["square", "odd-r", "even-r", "odd-q", "even-q"]


@pytest.fixture
def load(baker, run, server, client, folder):
    """load(content, *flags, name="level.obj") makes the world `w`, and gives what was printed."""

    def load_file(content, *flags, name="level.obj"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return run("load", "w", name, "--replace", "--redis", server.url, *flags)

    return load_file


def paths(client, pairs, **fields):
    queries = [{"from": start, "to": goal} for start, goal in pairs]
    job = {"op": "path", "world": "w", "coordinates": "world", "queries": queries, **fields}
    return client.ok(job)["results"]


def path(client, start, goal, **fields):
    return paths(client, [(start, goal)], **fields)[0]


def check_bridge(client, place=lambda *at: at, up=1):
    """From under the deck to the top of it is back to the foot of the slope, and up that."""
    under, over = place(24, 0, 10.5), place(24, 4, 10.5)
    climb = path(client, under, over)
    assert climb["status"] == "found" and 36 < climb["cost"] < 44
    assert climb["path"][0] == pytest.approx(under, abs=0.01)
    assert climb["path"][-1] == pytest.approx(over, abs=0.01)
    across = path(client, place(20, 0, 2), place(20, 0, 19))
    assert across["cost"] == pytest.approx(17, abs=0.1)
    assert {point[up] for point in across["path"]} == {under[up]}


@pytest.mark.parametrize("grid", GRIDS)
def test_a_bridge_has_ground_over_ground(load, client, grid):
    printed = load(obj(bridge()), "--grid", grid)
    assert f"{grid} grid" in printed and "2 floors" in printed and "1 island," in printed
    check_bridge(client)


def test_the_summary_and_the_floors_of_a_bridge(load, client):
    printed = load(obj(bridge()))
    assert "loaded w, 100 x 70," in printed and "100.0% walkable" in printed
    assert " 10 ramp edges" in printed  # one line across the slope, which is 3 m wide
    assert client.cost("w", [66, 5], [66, 60]) == 55  # the ground is floor 0


def test_z_may_be_up(load, client):
    load(obj(moved(bridge(), lambda x, y, z: (x, -z, y))), "--up", "z")
    check_bridge(client, lambda x, y, z: (x, -z, y), up=2)


def test_a_level_far_from_the_origin(load, client):
    def far(x, y, z):
        return (x + 5000.25, y - 3000, z - 5000.5)

    load(obj(moved(bridge(), far)))
    check_bridge(client, far)


def test_a_level_higher_than_one_box_of_voxels(load, client):
    load(obj(slab(0, 0, 18, 3, 0, 17)), "--agent-height", "0.1", "--max-climb", "0.02")
    result = path(client, (1.05, 1, 1.35), (16.95, 16, 1.35), output="cells")
    assert len(result["path"]) > 50
    assert all(y == pytest.approx(x * 17 / 18, abs=0.02) for x, y, _ in result["path"])


@pytest.mark.parametrize("grid", GRIDS[:2])
def test_a_slope_is_whole_with_cells_that_rise_more_than_a_step(load, client, grid):
    load(obj(slab(0, 0, 60, 20, 0, 40)), "--cell-size", "3", "--grid", grid)
    assert path(client, (5, 3.4, 10), (55, 36.7, 10))["status"] == "found"


@pytest.mark.parametrize(
    "between, flags, is_open",
    [
        (box(9, 0, 12, 6, 0, 0.9), [], True),
        (box(9, 0, 12, 6, 0, 0.95), [], False),
        (box(9, 0, 12, 6, 0, 0.95), ["--max-climb", "1"], True),
        (slab(8.9, 0, 9.1, 6, 0, 1.5) + slab(9.1, 0, 18, 6, 1.5, 0), [], False),
        (box(9, 0, 9.1, 6, 0, 0.5), [], True),
        ([slab(9, 0, 12, 6, 0.25)[0][::-1]], [], True),
        (box(9, 0, 9, 6, 0.4, 0.5)[3:4], [], True),
        (box(9, 0, 9, 6, 1, 1.1)[3:4], [], False),
        (box(9, 0, 12, 6, 2, 2.5), [], True),
        (box(9, 0, 12, 6, 1.9, 2.5), [], False),
        (box(9, 0, 12, 6, 1.9, 2.5), ["--agent-height", "1.8"], True),
        (slab(7, 0, 10, 6, 0, 3) + slab(10, 0, 13, 6, 3, 0), [], True),
        (slab(7, 0, 10, 6, 0, 3.3) + slab(10, 0, 13, 6, 3.3, 0), [], False),
        (slab(7, 0, 10, 6, 0, 3.3) + slab(10, 0, 13, 6, 3.3, 0), ["--max-slope", "50"], True),
        (box(9, 0, 12, 2.4, 0, 3) + box(9, 3.6, 12, 6, 0, 3), [], True),
        (box(9, 0, 12, 2.4, 0, 3) + box(9, 3.3, 12, 6, 0, 3), [], False),
        (box(9, 0, 12, 2.4, 0, 3) + box(9, 3.3, 12, 6, 0, 3), ["--agent-radius", "0.4"], True),
        (box(9, 0, 9, 6, 0, 3)[3:4], ["--agent-radius", "0"], False),
    ],
)
def test_the_agent_decides_what_is_in_the_way(load, client, between, flags, is_open):
    load(obj(slab(0, 0, 21, 6, 0), between), *flags)
    assert path(client, (2, 0, 3), (19, 0, 3))["status"] == ("found" if is_open else "unreachable")


def test_a_navigation_mesh_keeps_its_whole_area(load, client):
    strip = slab(0, 0, 9, 0.3, 0) + slab(9, 0, 12, 3, 0) + slab(21, 0, 21.3, 0.3, 5)
    assert " 131 walkable cells" in load(obj(strip), "--agent-radius", "0")
    assert path(client, (0.1, 0, 0.1), (11.8, 0, 2.8))["status"] == "found"


def test_clip_keeps_a_rectangle(load):
    assert "20 x 10 cells, square grid from -10,5" in load(
        obj(slab(-1e5, -1e5, 1e5, 1e5, 0)), "--clip", "-3,1.5,3,4.5"
    )


def test_furniture_is_left_out_but_belongs_to_its_storey(load, client):
    level = obj(slab(0, 0, 12, 12, 0), slab(0, 0, 12, 12, 4), box(6, 6, 7.5, 7.5, 4, 5))
    printed = load(level)
    assert "2 islands" in printed and "left out 1 small island" in printed
    assert path(client, (6.75, 4, 6.75), (2, 0, 2))["status"] == "start_blocked"
    assert path(client, (6.75, 0, 6.75), (2, 0, 2))["status"] == "found"
    assert "3 islands" in load(level, "--min-island", "0")


WORLD_FILE = """
map: {}
cell_size: 0.5
agent_radius: 0.25
scale: [1, 1, 1]
clip: [0, 0, 20, 12]
default: 5
materials: {{cobbles: 1, water: blocked}}
nodes: {{Pond: 9}}
coordinates: world
profiles:
  bird: {{costs: {{0: 1, 5: 1}}}}
links:
  ladder: {{from: [1, 0, 11], to: [1, 5, 11], cost: 2}}
"""


@pytest.mark.parametrize("name", ["town.obj", "town.glb"])
def test_a_world_file_gives_terrain_and_links(load, client, folder, name):
    parts = {
        "cobbles": slab(0, 0, 20, 2, 0),  # flush with the grass, and before it in the file
        "grass": slab(0, 0, 20, 12, 0) + slab(0, 9, 4, 12, 5),
        "water": slab(8, 6, 12, 10, 0.1),
    }
    text = ["usemtl cobbles", parts["cobbles"], "usemtl grass", parts["grass"]]
    (folder / "town.obj").write_text(obj(*text, "o Pond", "g rim", "usemtl water", parts["water"]))
    nodes = [{"mesh": 0}, {"mesh": 1}, {"name": "Pond", "children": [3]}, {"mesh": 2}]
    (folder / "town.glb").write_bytes(glb(*gltf(parts, nodes, [0, 1, 2])))
    load(WORLD_FILE.format(name), name="town.yaml")
    assert path(client, (1, 0, 1), (19, 0, 1))["cost"] == pytest.approx(18)
    assert min(z for _, _, z in path(client, (1, 0, 4), (19, 0, 4))["path"]) < 2
    assert path(client, (1, 0, 4), (10, 0.1, 8))["status"] == "goal_blocked"
    assert path(client, (2, 0, 8), (18, 0, 8), profile="bird")["cost"] == pytest.approx(16)
    assert path(client, (5, 0, 5), (3, 5, 10))["path"][-1] == [3, 5, 10]


def test_map_bakes_for_one_command(baker, run, folder):
    (folder / "level.obj").write_text(obj(bridge()))
    assert "55" in run("path", "--map", "level.obj", "66,5", "66,60")


def simulate_plates(rng):
    """Thin plates over cells of 1 m: walks that wind up and down, over each other and a field."""
    plates = collections.defaultdict(set)
    for x in range(4, 20):
        for z in range(4, 20):
            plates[x, z].add(0)
    for _ in range(8):
        x, z, y, width = rng.randrange(20), rng.randrange(20), 0, rng.randint(1, 4)
        for _ in range(10):
            (dx, dz), rise = rng.choice([(1, 0), (0, 1), (-1, 0), (0, -1)]), rng.choice([0, 0.5])
            for _ in range(rng.randint(2, 4)):
                x, z, y = x + dx * width, z + dz * width, y + rise
                for i in range(width**2):
                    plates[x + i % width, z + i // width].add(y)
    return plates


def steps_between(plates):
    """For each place with 2.25 m of headroom, those that are a step away."""
    ceilings = {
        (x, y, z): min((other for other in ys if other > y), default=math.inf)
        for (x, z), ys in plates.items()
        for y in ys
    }
    return {
        (x, y, z): [
            (a, other, b)
            for a, b in [(x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)]
            for other in plates.get((a, b), ())
            if abs(other - y) <= 0.9 and min(ceiling, ceilings[a, other, b]) - max(y, other) > 2.25
        ]
        for (x, y, z), ceiling in ceilings.items()
        if ceiling - y > 2.25
    }


@pytest.mark.parametrize("seed", range(SEEDS))
def test_distances_agree_with_a_search_of_the_plates(load, client, seed):
    rng = random.Random(seed)
    plates = simulate_plates(rng)
    inset = 0.01
    faces = [
        slab(x + inset, z + inset, x + 1 - inset, z + 1 - inset, y)
        for (x, z), ys in plates.items()
        for y in ys
    ]
    steps = steps_between(plates)
    printed = load(obj(*faces), "--cell-size=1", "--agent-radius=0", "--agent-height=2.25")
    assert f" {len(steps)} walkable cells" in printed
    profile = {"do": "profile", "name": "default", "diagonal": "never"}
    client.ok({"op": "world.edit", "world": "w", "changes": [profile]})
    for start in rng.sample(sorted(steps), 6):
        distances, queue = {start: 0}, [start]
        for place in queue:
            for other in steps[place]:
                if other not in distances:
                    distances[other] = distances[place] + 1
                    queue.append(other)
        goals = rng.sample(sorted(steps), 30) + rng.choices(queue, k=30)
        pairs = [[(x + 0.5, y, z + 0.5) for x, y, z in (start, goal)] for goal in goals]
        results = paths(client, pairs, mode="exact", output="cells")
        assert [result.get("cost") for result in results] == [distances.get(g) for g in goals]
