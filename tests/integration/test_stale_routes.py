"""What a game relies on: a stored path that touches none of `diff`'s rects is as it was."""

import os
import random

import pytest

from simulated import Simulation

FRAME = {"cell_size": 16, "offset": [100, -40]}


def touches(a, b, rect):
    """Whether the line from a to b meets the rectangle, edges included."""
    first, last = 0, 1
    for start, end, low, size in zip(a, b, rect[:2], rect[2:]):
        if start != end:
            ends = sorted((edge - start) / (end - start) for edge in (low, low + size))
            first, last = max(first, ends[0]), min(last, ends[1])
        elif not low <= start <= low + size:
            return False
    return first <= last


def is_touched(result, rects, in_world):
    path = result["path"]
    if not in_world:
        return any(x <= a < x + w and y <= b < y + h for a, b in path for x, y, w, h in rects)
    links = {link["at"] for link in result.get("links", [])}
    legs = [(a, a if i in links else b) for i, (a, b) in enumerate(zip(path, path[1:] + path[-1:]))]
    return any(touches(a, b, rect) for a, b in legs for rect in rects)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PATHYARD_SEEDS", 16)) // 16))
@pytest.mark.parametrize("grid", ["square", "odd-r", "even-q"])
@pytest.mark.parametrize(
    "unit",
    [
        {"size": 1, "breach": True},
        {"size": 3, "wall_margin": 1},
        {"radius": 0.3},
        {"radius": 1.2, "breach": True},
    ],
    ids=str,
)
def test_a_path_that_touches_no_rect_passes_check_at_the_same_cost(client, grid, unit, seed):
    made = Simulation(random.Random(f"{grid} {unit} {seed}"), grid)
    made.width, made.height = 70, 66
    walls = {"do": "paint", "cells": [made.cell() for _ in range(20)], "terrain": 0}
    changes = [{"do": "profile", "name": "default", **unit}, walls]
    changes += [made.change() for _ in range(8)]

    def palisade():
        breach_cost = made.random.choice([0, 2, 9])
        return {
            "do": "area",
            "name": "p",
            **made.shape(),
            "block": True,
            "breach_cost": breach_cost,
        }

    threat = {"do": "area", "name": "t", "rect": [*made.origin, 70, 66], "penalty": "data"}
    penalties = bytes(made.random.choices([0] * 30 + [4], k=70 * 66))
    changes += [palisade(), threat]
    fields = dict(grid=grid, origin=made.origin, changes=changes, **FRAME)
    fields.update(op="world.create", world="w", width=made.width, height=made.height, fill=1)
    since = client.ok(fields, penalties)["version"]
    queries = []
    for start in (made.cell() for _ in range(60)):
        queries.append({"from": start, "to": [n + made.random.randint(-12, 12) for n in start]})

    def anywhere_in(cell):
        return [(n + made.random.random()) * 16 + at for n, at in zip(cell, FRAME["offset"])]

    def ask(op, in_world, data=None, **fields):
        coordinates = "world" if in_world else "cells"
        return client.ok({"op": op, "world": "w", "coordinates": coordinates, **fields}, data)

    def check(paths, in_world, **fields):
        queries = [{"path": path["path"]} for path in paths]
        return ask("check", in_world, queries=queries, **fields)["results"]

    grown = {"radius": unit["radius"] + 0.15} if "radius" in unit else {"size": unit["size"] + 1}
    spared = broken = 0
    for in_world in (False, True):
        if in_world:
            queries = [{end: anywhere_in(cell) for end, cell in query.items()} for query in queries]
        results = ask("path", in_world, queries=queries, output="smooth" if in_world else "cells")
        paths = [result for result in results["results"] if "path" in result]
        before = check(paths, in_world)
        for trial in range(5):
            pebbles = {"do": "paint", "cells": [made.cell() for _ in range(12)], "terrain": 0}
            names = set(made.names)
            what_if = [pebbles, made.change()] if trial else [{**changes[0], **grown}]
            data = None
            if trial % 2:
                data = bytes(1 if made.random.random() < 0.003 else was for was in penalties)
                what_if += [palisade(), threat]
            what_if = [{**change, "coordinates": "cells"} for change in what_if]
            made.names = names
            rects = ask("diff", in_world, data, since=since, changes=what_if)["rects"]
            after = check(paths, in_world, data=data, changes=what_if)
            for path, was, now in zip(paths, before, after):
                broken += was != now
                if not is_touched(path, rects, in_world):
                    spared += was["valid"]
                    assert now == was, (path, rects, what_if)
    assert spared and broken


def test_a_wall_beside_a_unit_that_overlaps_the_edge_of_the_world(client):
    disc = {"do": "profile", "name": "default", "radius": 1.2}
    since = client.create("w", 20, 20, changes=[disc])["version"]
    changes = [{"do": "paint", "rect": [0, 0, 1, 1], "terrain": 0}]
    job = {"op": "diff", "world": "w", "since": since, "coordinates": "world", "changes": changes}
    assert any(touches([0.1, 0.1], [0.1, 0.1], rect) for rect in client.ok(job)["rects"])
