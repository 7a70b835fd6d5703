"""Short two-way links, which the hierarchy includes, with tags and zones, against model.py."""

import random

import pytest
from harness import wall
from model import STEPS, Unit, World, plus

WIDTH, HEIGHT = 100, 40


def simulate(rng):
    """Even ground in three parts that only links join. Some links end in zones of control."""
    changes = [{"do": "profile", "name": tag, "tags": [tag]} for tag in ("climber", "swimmer")]
    changes += [wall(x, 0, 1, HEIGHT) for x in (30, 64)]
    ends = []
    for i in range(18):
        x = (30, 64)[i % 2]
        a, b = ((x + side * rng.randint(1, 20), rng.randrange(HEIGHT)) for side in (-1, 1))
        link = {"do": "link", "name": f"link-{i}", "from": a, "to": b, "both_ways": True}
        tags = [{}, {"only": ["climber"]}, {"except": ["climber"]}][i % 3]
        changes.append({**link, **tags, "cost": rng.choice([0, 0.3, 2, 25])})
        ends += [a, b]
    for i, end in enumerate(rng.sample(ends, 12)):
        changes.append({"do": "area", "name": f"zone-{i}", "rect": [*end, 2, 2], "stop": True})
    body = {"op": "world.create", "world": "w", "width": WIDTH, "height": HEIGHT, "fill": 1}
    return {**body, "changes": changes}, ends


def check_paths(client, unit, job, start, goals, one_turn):
    stops = unit.zone if one_turn else ()
    costs = unit.costs([start], stops=stops)
    queries = [{"from": start, "to": goal} for goal in goals]
    for mode, excess in [("exact", 1), ("fast", 1.2)]:
        fields = {"queries": queries, "mode": mode, "one_turn": one_turn, "output": "cells"}
        for goal, result in zip(goals, client.ok({"op": "path", **job, **fields})["results"]):
            assert result["status"] == ("found" if goal in costs else "unreachable")
            if goal in costs:
                path = [tuple(cell) for cell in result["path"]]
                assert (path[0], path[-1]) == (start, goal)
                assert set(path[1:-1]).isdisjoint(stops)
                assert result["cost"] == pytest.approx(unit.walk(result), abs=1e-3)
                assert costs[goal] - 1e-3 <= result["cost"] <= costs[goal] * excess + 1e-3


def check_field(client, unit, job, goal, starts):
    (field,) = client.ok({"op": "field", **job, "queries": [{"to": goal}]})["results"]
    directions = client.redis.get(field["key"])
    costs = unit.costs([goal], inward=True)
    for start in starts:
        links = {tuple(link["at"]): link for link in field["links"]}
        cell, cost = start, 0
        while (direction := directions[cell[1] * WIDTH + cell[0]]) != 8:
            if direction == 9:
                link = links.pop(cell)  # fails if the field circles
                there = tuple(link["to"])
                cost += unit.links[link["name"], cell, there]
            else:
                there = plus(cell, STEPS[direction])
                cost += unit.steps[cell][there]
            cell = there
            assert cost <= costs[start] * 1.2 + 3
        assert cell == goal


@pytest.mark.parametrize("seed", range(2))
def test_links_heed_tags_and_zones(client, seed):
    rng = random.Random(seed)
    body, ends = simulate(rng)
    client.ok(body)
    world = World(body, [1] * (WIDTH * HEIGHT))
    for profile in ("climber", "swimmer"):
        unit, job = Unit(world, profile), {"world": "w", "profile": profile}
        cells = [cell for cell in ends if cell in unit.cost] + rng.sample(sorted(unit.cost), 10)
        for start in rng.sample(cells, 3):
            for one_turn in (False, True):
                check_paths(client, unit, job, start, cells, one_turn)
            check_field(client, unit, job, start, cells)
