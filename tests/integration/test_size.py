"""The stated limits, in full."""

from harness import path_job


def test_the_largest_world_and_batch(client):
    wall = {"do": "paint", "line": [[4000, 0], [4000, 8190]], "terrain": 0}
    client.create("w", 8192, 8192, changes=[wall])
    assert client.cost("w", (3999, 0), (4001, 0)) == 2 * 8191 + 2
    job = {**path_job("w", goal=(8191, 0), count=100000), "op": "reach"}
    assert client.ok(job)["results"] == [{"status": "ok", "reachable": True}] * 100000


def test_the_most_links_and_the_most_drawing(client):
    def link(i):
        ends = {"from": [i % 64 * 2, i // 64 * 2], "to": [(i + 1) % 64 * 2, (i + 1) // 64 * 2]}
        return {"do": "link", "name": f"l{i}", "cost": 1, **ends}

    ends = [{"do": "paint", "cells": [link(i)["from"] for i in range(4097)], "terrain": 1}]
    client.create("w", 128, 130, fill=0, changes=ends + [link(i) for i in range(4096)])
    for mode in ("fast", "exact"):
        assert client.cost("w", goal=(0, 128), mode=mode) == 4096
    edit = {"op": "world.edit", "world": "w", "changes": [{**link(0), "name": "more"}]}
    assert client.error(edit)["message"] == "changes[0]: a world may have 4096 links"

    client.create("tall", 1, 8192)
    area = {"do": "area", "rect": [0, 0, 1, 8192], "block": True}
    edit.update(world="tall", changes=[{**area, "name": f"a{i}"} for i in range(2000)])
    assert client.error(edit)["code"] == "too_large"
