"""Where `steer` sends each agent, and what it tells it. The scenes are simulated.

PATHYARD_SEEDS sets the number of worlds."""

import json
import math
import os
import pathlib
import random

import pytest
from harness import wall
from model import Grid, Unit, World
from plane_model import Plane
from test_floor_steering import bridge

CASES = json.loads((pathlib.Path(__file__).parents[1] / "fixtures/crowds.json").read_text())
SEEDS = range(int(os.environ.get("PATHYARD_SEEDS", 10)))
GRIDS = ["square", "odd-r", "square", "even-q"]
STEP = 0.25
THIN = {"rect": [0, 12, 2, 2], "radius_scale": 0.3}  # out of the way


def steer(client, agents, **fields):
    job = {"op": "steer", "world": "w", "agents": agents, "time_step": STEP, **fields}
    return client.ok(job)["results"]


def step(client, agents, **fields):
    results = steer(client, agents, **fields)
    for agent, result in zip(agents, results):
        seconds = fields.get("time_step", STEP)
        moved = [p + seconds * v for p, v in zip(agent["at"], result["velocity"])]
        agent.update(at=result.get("next", moved), velocity=result["velocity"])
    return results


def walk(client, agents, steps=400, **fields):
    """Steps until the first agent is no longer on its way. Gives its result and its track."""
    track = [agents[0]["at"]]
    for _ in range(steps):
        result = step(client, agents, **fields)[0]
        if result["status"] != "ok":
            return result, track
        track.append(agents[0]["at"])
    pytest.fail(f"it never got there: {track[-6:]}")


def guard(*at, **fields):
    return {"at": at, "max_speed": 0, **fields}


def two_doors(client, changes=()):
    """A wall at x = 10, with a door at y = 2 and one of three cells from y = 16."""
    walls = [wall(10, 0, 1, 2), wall(10, 3, 1, 13), wall(10, 19, 1, 1)]
    client.create("w", 21, 20, changes=[*walls, *changes])
    return {"at": [4.5, 2.5], "to": [16.5, 2.5]}


def takes_far_door(client, agents, **fields):
    result, track = walk(client, agents, **fields)
    assert result["status"] == "arrived"
    return max(at[1] for at in track) > 16


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_small_scenes(client, case, order):
    rows = case["rows"]
    size = {"width": len(rows[0]), "height": len(rows)}
    client.ok({"op": "world.create", "world": "w", **size}, bytes(c == "." for c in "".join(rows)))
    agents = [dict(agent) for agent in case["agents"][::order]]
    waiting = {i for i, agent in enumerate(agents) if "to" in agent}
    for _ in range(600):
        results = step(client, agents, time_step=0.1)
        waiting -= {i for i, result in enumerate(results) if result["status"] == case["until"]}
        if not waiting:
            return
    pytest.fail(f"{results}: {agents}")


def test_each_agent_has_the_walls_and_costs_of_its_own_profile(client):
    changes = [
        {"do": "area", "name": "gate", "rect": [10, 2, 1, 1], "block": True, "except": ["key"]},
        {"do": "area", "name": "moat", "rect": [7, 0, 2, 12], "penalty": 90, "only": ["dry"]},
        {"do": "profile", "name": "warden", "tags": ["key"]},
        {"do": "profile", "name": "cat", "tags": ["key", "dry"]},
        {"do": "profile", "name": "ogre", "tags": ["key"], "radius": 1.2},
    ]
    agent = two_doors(client, changes)
    for profile, is_far in ("default", True), ("warden", False), ("ogre", True):
        assert takes_far_door(client, [{**agent, "profile": profile}], profile="cat") == is_far
    assert not takes_far_door(client, [{**agent, "profile": "ogre", "radius": 0.4}])
    _, track = walk(client, [{**agent, "profile": "cat"}])
    assert not any(7.1 < x < 8.9 and y < 11.9 for x, y in track)
    pushing = {"at": [9.6, 2.5], "wish": [1, 0]}
    assert steer(client, [pushing])[0]["velocity"] == [0, 0]
    assert steer(client, [{**pushing, "profile": "warden"}])[0]["velocity"][0] > 0.5


def test_a_route_counts_on_a_zone_only_where_it_is(client):
    agent = {**two_doors(client), "radius": 0.8}

    def thinning(*rect):
        return {"zones": [{"rect": rect, "radius_scale": 0.5}]}

    assert takes_far_door(client, [dict(agent)])
    assert takes_far_door(client, [dict(agent)], **thinning(0, 12, 2, 2))
    assert not takes_far_door(client, [dict(agent)], **thinning(10, 2, 1, 1))
    shut = {"changes": [wall(10, 16, 1, 3)]}
    agents = [agent, guard(10.5, 2.5)]
    assert steer(client, agents, **shut, **thinning(0, 12, 2, 2))[0]["status"] == "unreachable"
    assert steer(client, agents, **shut, **thinning(10, 2, 1, 1))[0]["status"] == "stuck"


def test_a_guard_is_blamed_though_a_gap_in_a_zone_is_nearer(client):
    agents = [{**two_doors(client), "radius": 0.9}, guard(10.5, 17.5)]
    told = steer(client, agents, zones=[{"rect": [10, 2, 1, 1], "radius_scale": 0.7}, THIN])[0]
    assert told == {"status": "stuck", "velocity": [0, 0], "blocked_by": 1}


@pytest.mark.parametrize("fields", [{}, {"zones": [THIN]}], ids=["guard", "zone"])
def test_a_way_round_that_is_too_long_to_search_is_taken(client, fields):
    client.create("w", 2000, 1500, changes=[wall(1500, 0, 1, 5), wall(1500, 6, 1, 1490)])
    agent = {"at": [1497.5, 5.5], "to": [1510, 5.5], "radius": 0.9 if fields else 0.4}
    told = steer(client, [agent] if fields else [agent, guard(1500.5, 5.5)], **fields)[0]
    assert told["status"] == "ok" and told["velocity"][1] > 1


def test_agents_that_each_have_their_own_radius_are_told_of_a_gap_exactly(client):
    client.create("w", 21, 60, changes=[wall(10, 0, 1, 29), wall(10, 32, 1, 28)])
    radii = [0.3 + i / 500 for i in range(100)]
    places = [[1 + i % 4 * 2, 5 + i // 4 * 2] for i in range(100)]
    agents = [{"at": at, "to": [16, 30], "radius": radius} for at, radius in zip(places, radii)]
    results = steer(client, [*agents, guard(10.5, 30.5, radius=0.68)])  # leaves two gaps of 0.82
    for radius, result in zip(radii, results):
        assert radius > 0.405 or result["status"] == "ok"
        assert radius < 0.411 or (result["status"], result["blocked_by"]) == ("stuck", 100)


def test_agents_that_each_have_their_own_radius_go_round_a_guard(client):
    two_doors(client)
    agents = [
        {"at": [1 + i % 4 * 2, 1 + i // 4 * 2], "to": [17, 6], "radius": 0.25 + i / 100}
        for i in range(20)
    ]
    agents.append(guard(10.5, 2.5))
    for _ in range(400):
        results = step(client, agents, within=4)
        if all(result["status"] == "arrived" for result in results[:20]):
            return
    pytest.fail(f"{results}: {agents}")


def test_only_cells_with_hidden_targets_count_towards_the_limit(client):
    client.create("w", 180, 140)
    places = [[2 + i % 64, 2 + i // 64 * 2] for i in range(4200)]
    agents = [{"at": [x, y], "to": [x + 100, y]} for x, y in places]
    results = steer(client, [*agents, *(guard(80, 2 + 2 * i) for i in range(66))])
    assert {result["status"] for result in results} == {"ok"}
    client.ok({"op": "world.edit", "world": "w", "changes": [wall(90, 0, 1, 135)]})
    agents = [{**agent, "radius": radius} for agent in agents[:2049] for radius in (0.4, 0.6)]
    assert {result["status"] for result in steer(client, agents)} == {"ok"}


def test_one_that_holds_shuts_a_door_once_it_has_arrived(client):
    agent = two_doors(client)
    holder = {"at": [10.5, 2.5], "to": [10.5, 2.5], "hold": True}
    assert takes_far_door(client, [dict(agent), holder])
    assert holder["at"] == [10.5, 2.5]
    agents = [guard(5, 4), agent, holder]
    told = steer(client, agents, changes=[wall(10, 16, 1, 3)])[1]
    assert told == {"status": "stuck", "velocity": [0, 0], "blocked_by": 2}


def test_a_link_is_a_way_past_a_guard(client):
    link = {"do": "link", "name": "hatch", "from": [2, 9], "to": [18, 9], "cost": 50}
    agents = [two_doors(client, [link, wall(10, 16, 1, 3)]), guard(10.5, 2.5)]
    result, track = walk(client, agents)
    assert result["status"] == "at_link" and [int(p) for p in track[-1]] == [2, 9]


def test_an_agent_does_not_arrive_through_a_fence(client):
    rail = {"do": "fence", "name": "rail", "edges": [[[4, y], [5, y]] for y in range(8)]}
    client.create("w", 10, 10, changes=[rail])
    result, track = walk(client, [{"at": [4.5, 1.5], "to": [5.5, 1.5], "within": 2}])
    assert result["status"] == "arrived" and track[-1][0] > 5


@pytest.mark.parametrize("radius", [0.4, 0.9, 1.4])
@pytest.mark.parametrize("to", [(0, 0), (12, 12), (12, 5.3), (0.2, 11.9), (8, 5.5), (9, 5)])
def test_a_target_by_a_wall_is_reached_as_nearly_as_the_body_allows(client, to, radius):
    client.create("w", 12, 12, changes=[wall(8, 5, 1, 1)] if 8 <= to[0] <= 9 else [])
    result, track = walk(client, [{"at": [3, 6], "to": to, "radius": radius, "within": 0}])
    inside = [min(max(p, radius), 12 - radius) for p in to]
    least = radius if 8 <= to[0] <= 9 else math.dist(to, inside)
    assert result["status"] == "arrived" and math.dist(track[-1], to) < least + 0.06 * radius


@pytest.mark.parametrize("has_room_inside", [False, True])
def test_a_wide_agent_comes_within_range_of_a_target_that_it_cannot_get_to(client, has_room_inside):
    depth = 1 if has_room_inside else 14
    client.create("w", 24, 20, changes=[wall(10, 0, depth, 9), wall(10, 10, depth, 10)])
    agent = {"at": [3, 3], "to": [19.5, 9.5], "radius": 0.9}
    told = steer(client, [agent])[0]["status"]
    assert told == ("unreachable" if has_room_inside else "goal_blocked")
    result, track = walk(client, [{**agent, "within": 12}])
    assert result["status"] == "arrived" and abs(track[-1][1] - 9.5) < 1


def test_touching_a_guard_that_stands_on_the_target_is_arriving(client):
    client.create("w", 12, 12)
    result, track = walk(client, [{"at": [1, 6], "to": [8.3, 6]}, guard(8, 6, radius=1)])
    assert result["status"] == "arrived" and 1.399 < math.dist(track[-1], (8, 6)) < 1.43
    result, track = walk(client, [{"at": [1, 6], "to": [8.7, 6]}, guard(8, 6)])
    assert result["status"] == "arrived" and math.dist(track[-1], (8.7, 6)) <= 0.4


@pytest.mark.parametrize("radius", [0.4, 0.9])
def test_guards_count_on_their_own_floor_and_across_a_ramp(client, radius):
    client.ok(bridge())
    agent = {"at": [2, 6.5, 0], "to": [10, 6.5, 1], "radius": radius}
    below = [guard(8, 4.5 + i, 0) for i in range(5)]
    result, track = walk(client, [dict(agent), *below])
    assert result["status"] == "arrived" and all(at[1] == 6.5 for at in track)
    west = [guard(6.2, 4.5 + i, 1) for i in range(5)]
    result, track = walk(client, [dict(agent), *west])
    assert result["status"] == "arrived" and max(at[0] for at in track) > 14
    east = [guard(14.1, 4.5 + i, 0) for i in range(5)]
    assert steer(client, [agent, *west, *east])[0]["status"] == "stuck"


@pytest.mark.parametrize("side, scale", [(2, 1), (3, 32)])
def test_attackers_settle_round_a_building(client, side, scale):
    keep = {"do": "area", "name": "keep", "rect": [20, 10, side, side], "block": True}
    client.create("w", 32, 24, cell_size=scale, changes=[keep])
    places = [(5 + 1.3 * (i // 8), 7 + 1.3 * (i % 8)) for i in range(40)]
    agents = [{"at": [scale * p for p in at], "to_area": "keep"} for at in places]
    held = set()
    for _ in range(400):
        results = step(client, agents, coordinates="world")
        arrived = {i for i, result in enumerate(results) if result["status"] == "arrived"}
        assert held <= arrived and all(results[i]["velocity"] == [0, 0] for i in arrived)
        held = arrived
        if all(r["status"] != "ok" and r["velocity"] == [0, 0] for r in results):
            break
    else:
        pytest.fail(f"they never settled: {results}")
    assert len(held) >= {2: 17, 3: 22}[side]
    for i, (agent, result) in enumerate(zip(agents, results)):
        x, y = (p / scale for p in agent["at"])
        assert (19 <= x <= 21 + side and 9 <= y <= 11 + side) == (i in held)
        assert i in held or (result["status"] == "stuck" and result["blocked_by"] in held)


def has_way(plane, agents, radius):
    """By a flood of points an eighth of a cell apart, at which the first agent has room."""
    start, to = agents[0]["at"], agents[0]["to"]
    seen, stack = {(0, 0)}, [(0, 0)]
    while stack:
        x, y = stack.pop()
        at = start[0] + x / 8, start[1] + y / 8
        if any(math.dist(at, other["at"]) < radius + other["radius"] for other in agents[1:]):
            continue
        if plane.clearance(at, at, radius) < radius:
            continue
        if math.dist(at, to) < 0.1:
            return True
        fresh = {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} - seen
        seen |= fresh
        stack += fresh
    return False


@pytest.mark.parametrize("other_radii", [0, 16])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_walker_among_fences_and_costs_arrives_if_it_has_a_way(client, seed, other_radii):
    chance, grid, size = random.Random(seed), Grid(GRIDS[seed % 4]), (14, 12)
    radius = chance.choice([0.25, 0.25, 0.45] if grid.is_hex else [0.25, 0.45, 0.45, 0.9])
    cells = list(World.rect(0, 0, *size))
    edges = [(a, (a[0] + 1, a[1])) for a in chance.sample(cells, int(4 / radius))]
    changes = [
        {"do": "paint", "cells": chance.sample(cells, int(2 / radius**2)), "terrain": 0},
        {"do": "fence", "name": "rail", "edges": edges},
        {"do": "area", "name": "mud", "rect": [*chance.choice(cells), 5, 4], "penalty": 3},
    ]
    body = {"op": "world.create", "world": "w", "grid": grid.name, "fill": 1, "changes": changes}
    body.update(width=size[0], height=size[1])
    client.ok(body)
    unit = Unit(World(body, bytes([1] * len(cells))), "default")
    plane = Plane(grid, unit.open, unit.fenced)

    def somewhere(room, others=()):
        for _ in range(2000):
            at = [p + chance.uniform(-0.4, 0.4) for p in plane.centre(chance.choice(cells))]
            is_apart = all(math.dist(at, o["at"]) > room + o["radius"] for o in others)
            if is_apart and plane.clearance(at, at, room) == room:
                return at
        pytest.skip("it has no room")

    guards = [guard(*somewhere(0.3), radius=0.4) for _ in range(int(5 / radius))]
    ends = {key: somewhere(radius + 0.1, guards) for key in ("at", "to")}
    agents = [{**ends, "radius": radius, "within": 0.1}, *guards]
    outside = [guard(-9, -9, to=[1, 1], radius=0.1 + i / 200) for i in range(other_radii)]
    result, track = walk(client, [*agents, *outside])
    for a, b in zip(track, track[1:]):
        assert plane.clearance(a, b, radius) > radius - 1e-4
        assert all(math.dist(b, other["at"]) > radius + 0.399 for other in guards)
    if result["status"] == "arrived":
        assert math.dist(track[-1], ends["to"]) <= 0.1
    elif result["status"] == "stuck":
        assert not has_way(plane, agents, radius + 0.03)
    elif radius <= (0.28 if grid.is_hex else 0.5):
        assert not has_way(plane, agents[:1], radius)


def test_refusals_name_the_agent(client):
    kinds = [{"do": "profile", "name": f"p{i}", "tags": [f"t{i}"]} for i in range(9)]
    client.create("w", 9, 9, changes=[*kinds, {"do": "profile", "name": "cart", "size": 2}])
    agent = {"at": [4, 4], "to": [5, 5]}
    many = [{**agent, "profile": f"p{i % 9}", "radius": 0.6 + i // 9 / 10} for i in range(65)]
    assert len(steer(client, many[:64])) == 64
    for agents, code, message in [
        ([agent, {**agent, "profile": "x"}], "unknown_profile", 'agents[1].profile: "w" has no'),
        ([{**agent, "profile": "cart"}], "unsupported", "agents[0].profile: steer is not for it"),
        ([{**agent, "hold": 1}], "bad_request", "agents[0].hold"),
        (many, "too_large", "more than 64 pairs of a profile and a rounded radius"),
    ]:
        error = client.error({"op": "steer", "world": "w", "agents": agents})
        assert error["code"] == code and message in error["message"], error


def test_a_group_lasts_while_a_member_steps_on_and_off_its_target(client):
    client.create("w", 30, 30, changes=[wall(0, 0, 16, 8), wall(0, 0, 8, 11)])
    agents = [
        {"at": at, "to": to, "radius": radius, "max_speed": 3}
        for at, to, radius in [
            ([12.7, 16.9], [12.4, 16.1], 0.9),
            ([16.5, 11.2], [15.3, 12.0], 1.4),
            ([13.5, 10.5], [11.8, 13.1], 1.4),
            ([11.5, 10.5], [12.2, 10.8], 0.4),
            ([18.2, 16.5], [18.0, 16.5], 0.4),
            ([10.6, 10.2], [10.9, 10.1], 0.4),
            ([21.9, 13.4], [22.3, 13.4], 1.4),
            ([14.5, 14.5], [14.2, 14.1], 0.4),
            ([12.5, 13.5], [18.9, 11.4], 1.4),
        ]
    ]
    steps = (step(client, agents, time_step=0.1) for _ in range(300))
    assert any(all(result["status"] == "arrived" for result in results) for results in steps)


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize(
    "file",
    [
        [([39.4, 29.8], [1.0, 39.4], 0.9), ([40.3, 32.1], [14.3, 31.7], 1.4)],
        [
            ([39.4, 29.2], [6.7, 29.5], 1.4),
            ([40.3, 25.6], [9.3, 38.9], 1.4),
            ([40.4, 32.3], [11.2, 34.9], 1.4),
            ([40.2, 22.1], [16.1, 38.8], 0.9),
        ],
    ],
    ids=["the leader's target is on the other's route", "the leader is in the outer corner"],
)
def test_a_file_of_wide_agents_gets_round_a_bend(client, file, is_mirrored):
    def across(x, width=0):
        return 50 - x - width if is_mirrored else x

    walls = [(0, 0, 30, 22), (20, 20, 18, 10), (42, 20, 8, 26), (20, 34, 22, 12)]
    client.create("w", 50, 46, changes=[wall(across(x, w), y, w, h) for x, y, w, h in walls])
    agents = [
        {"at": [across(at[0]), at[1]], "to": [across(to[0]), to[1]], "radius": radius}
        for at, to, radius in file
    ]
    steps = (step(client, agents, time_step=0.1, max_speed=3) for _ in range(350))
    assert any(all(result["status"] == "arrived" for result in results) for results in steps)
