"""A path in the plane has one cost, whether `path`, `max_cost`, `check` or `diff` is asked."""

import math

import pytest

ALCOVE = ["#9######", "#9######", "11111111", "11111111", "11111111"]
WAY_OUT = {"path": [[1.5, 0.5], [1.5, 3.5], [2.5, 3.5]]}


def create(client, rows, **profile):
    body = {"op": "world.create", "world": "w", "width": len(rows[0]), "height": len(rows)}
    changes = [{"do": "profile", "name": "default", **profile}]
    data = bytes(0 if cell == "#" else int(cell) for row in rows for cell in row)
    return client.ok({**body, "changes": changes}, data)["version"]


def job(client, op, **fields):
    return client.ok({"op": op, "world": "w", "coordinates": "world", **fields})


def ask(client, op, query, **fields):
    return job(client, op, queries=[query], **fields)["results"][0]


def assert_costs(client, query, cost, **style):
    for budget in ({}, {"max_cost": cost + 1e-4}):
        result = ask(client, "path", query, **style, **budget)
        assert result.get("cost") == pytest.approx(cost, abs=1e-4), result
    assert ask(client, "path", query, **style, max_cost=cost - 0.01) == {"status": "over_budget"}


def paint(cell, terrain):
    return [{"do": "paint", "cells": [cell], "terrain": terrain, "coordinates": "cells"}]


@pytest.mark.parametrize("mode", ["fast", "exact"])
def test_a_line_that_saves_most_of_its_steps_cost_is_within_its_budget(client, mode):
    create(client, ["19", "91"], diagonal="never")
    query = {"from": [0, 0], "to": [1, 1]}
    assert_costs(client, query, math.sqrt(2), mode=mode, output="smooth", coordinates="cells")


def test_arcs_can_bring_a_path_within_its_budget(client):
    create(client, ["1" * 12] * 4 + ["111111#11111"] + ["1" * 12] * 4, radius=0.6)
    for y in range(1, 9):
        query = {"from": [1, 1.5], "to": [11, y]}
        style = {"mode": "any_angle", "turn_radius": 2}
        result = ask(client, "path", query, **style)
        assert "cost" in ask(client, "path", query, **style, max_cost=result["cost"] + 1e-5)


@pytest.mark.parametrize("output", ["cells", "waypoints"])
def test_leaving_expensive_ground_refunds_nothing_of_later_steps(client, output):
    create(client, [*ALCOVE[:-1], "11111112"], size=3, charge="enter", diagonal="never")
    result = ask(client, "path", {"from": [1.5, 1.9], "to": [6.5, 3.5]}, output=output)
    verdict = ask(client, "check", {"path": result["path"]})
    assert result["cost"] == verdict["cost"] == pytest.approx(1.6 + 4 + 2)


def test_diff_covers_ground_that_a_large_unit_only_backs_out_over(client):
    version = create(client, [*ALCOVE, "11111112"], size=3)
    changes = paint([1, 0], 5)
    assert ask(client, "check", WAY_OUT, changes=changes)["cost"] == 0.5 * 5 + 9 + 2.5
    rects = job(client, "diff", since=version, changes=changes)["rects"]
    assert any(x <= 1.5 <= x + w and y <= 0.5 <= y + h for x, y, w, h in rects)


def test_backing_out_costs_the_same_whether_other_ground_is_even(client):
    create(client, ALCOVE, size=3)
    for changes in ([], paint([7, 4], 2)):
        assert ask(client, "check", WAY_OUT, changes=changes)["cost"] == 1.5 * 9 + 2.5


def test_a_unit_that_stays_in_a_gap_needs_no_way_out(client):
    create(client, ["#1##"] * 4 + ["111#"] * 2, size=2)
    result = ask(client, "path", {"from": [1.5, 0.5], "to": [1.5, 0.5]})
    assert result["path"] == [[1.5, 0.5]]
    stored = {"path": result["path"]}
    assert ask(client, "check", stored, changes=paint([1, 5], 0))["valid"]
    assert not ask(client, "check", stored, changes=paint([1, 0], 0))["valid"]
