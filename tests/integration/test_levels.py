"""Real levels, against the answers of Recast and Detour. They are in PATHYARD_DATA/levels."""

import csv
import math
import os
import pathlib
import statistics

import pytest

LEVELS = {
    "dungeon.obj": [],
    "nav_test.obj": [],
    "undulating.obj": [],
    "tower-big.glb": ["--scale", "6,3,6", "--skip-node", "navmesh"],
    "zdm2.glb": ["--scale", "1.25"],
    "town_model.gltf": ["--clip", "-153.6,-153.6,153.6,153.6"],
}
CELL, MAX_CLIMB = 0.3, 0.9
STEADY = 1.15  # of Detour's longest path to its shortest over several bakes; else routes differ


@pytest.fixture
def levels():
    folder = pathlib.Path(os.environ.get("PATHYARD_DATA", "/nonexistent"), "levels")
    if not folder.is_dir():
        pytest.skip("PATHYARD_DATA does not name a folder with levels/")
    return folder


def end(row, number):
    return [float(row[axis + number]) for axis in "xyz"]


def length_from_above(points):
    return sum(math.dist(a[::2], b[::2]) for a, b in zip(points, points[1:]))


@pytest.mark.parametrize("name", LEVELS)
def test_paths_agree_with_detour(levels, baker, run, server, client, name):
    run("load", "w", levels / name, "--redis", server.url, *LEVELS[name])
    with open((levels / name).with_suffix(".queries.tsv")) as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    queries = [{"from": end(row, "1"), "to": end(row, "2")} for row in rows]
    job = {"op": "path", "world": "w", "coordinates": "world", "queries": queries}
    disagreements, ratios = [], []
    for row, result in zip(rows, client.ok(job)["results"], strict=True):
        if result["status"] != ("found" if row["reachable"] == "yes" else "unreachable"):
            disagreements.append((end(row, "1"), end(row, "2"), result["status"]))
        elif result["status"] == "found":
            points = result["path"]
            assert points[0] == pytest.approx(end(row, "1"), abs=CELL)
            assert points[-1] == pytest.approx(end(row, "2"), abs=CELL)
            if float(row["detour_xz_max"]) <= STEADY * float(row["detour_xz_min"]):
                ratios.append(length_from_above(points) / float(row["detour_xz"]))
    print(f"{name}: {len(disagreements)} of {len(rows)} disagree", *disagreements, sep="\n")
    print(f"{len(ratios)} paths are {statistics.mean(ratios):.4f} of Detour's on average")
    assert len(disagreements) <= len(rows) / 100
    assert statistics.mean(ratios) <= 1


def test_a_navigation_mesh_keeps_every_triangle(levels, baker, run, server, client):
    load = ["load", "w", levels / "level.nav.obj", "--agent-radius", "0", "--redis", server.url]
    assert "give the --agent-height that it was made for" in run(*load, "--dry-run")
    run(*load, "--agent-height", "1", "--max-slope", "90")
    lines = [line.split() for line in (levels / "level.nav.obj").read_text().splitlines()]
    vertices = [list(map(float, line[1:])) for line in lines if line[0] == "v"]
    faces = [[vertices[int(i) - 1] for i in line[1:]] for line in lines if line[0] == "f"]
    middles = [[statistics.mean(axis) for axis in zip(*face)] for face in faces]
    queries = [{"from": middle, "to": middle} for middle in middles]
    job = {"op": "path", "world": "w", "coordinates": "world", "queries": queries}
    for middle, result in zip(middles, client.ok(job)["results"], strict=True):
        assert result["path"][0] == pytest.approx(middle, abs=MAX_CLIMB)
