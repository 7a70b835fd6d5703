"""The job `formation`, with simulated units that march from nothing but its reply."""

import itertools
import math
import random

import pytest
from harness import wall

from marching import position, track

GATE = [(60, 0, 4, 27), (60, 33, 4, 27)]


def cells_of(x, y, width, height):
    return set(itertools.product(range(x, x + width), range(y, y + height)))


def company(left=8, top=18):
    return [
        {
            "at": [left + i % 6 * 4, top + i // 6 * 4],
            "size": 1 + i % 3,
            "speed": 2 + i % 4,
            "role": i % 2,
        }
        for i in range(30)
    ]


def job(units, to=(120, 30), **fields):
    return {"op": "formation", "world": "w", "units": units, "to": to, **fields}


def statuses(client, *arguments, **fields):
    return [result["status"] for result in client.ok(job(*arguments, **fields))["results"]]


def check_march(reply, units, free):
    taken = set()
    for unit, orders in zip(units, reply["results"], strict=True):
        if orders["status"] != "ok":
            continue
        size, marks, tick = unit["size"], track(reply, orders), 0.3 / unit["speed"]
        body = cells_of(*orders["slot"], size, size)
        assert body <= free and not body & taken
        taken |= body
        assert all(a[0] < b[0] for a, b in itertools.pairwise(marks))
        at = [n + size / 2 for n in unit["at"]]
        for step in range(int(reply["timetable"][-1][0] / tick) + 2):
            before, at = at, position(reply, marks, step * tick)
            assert math.dist(before, at) <= unit["speed"] * tick
            for x, y in (
                cells_of(*(math.floor(n - size / 2) for n in at), size + 1, size + 1) - free
            ):
                nearest = min(max(at[0], x), x + 1), min(max(at[1], y), y + 1)
                assert math.dist(at, nearest) >= size / 2 - 1e-4
        assert at == pytest.approx([n + size / 2 for n in orders["slot"]], abs=1e-4)
    return taken


@pytest.mark.parametrize("shape", ["box", "line", "wedge"])
@pytest.mark.parametrize("origin", [(0, 0), (-1000, 268_000_000)])
def test_a_company_narrows_at_a_gate_and_forms_again(client, shape, origin):
    x, y = origin
    walls = [(x + a, y + b, width, height) for a, b, width, height in GATE]
    client.create("w", 150, 60, origin=origin, changes=[wall(*rect) for rect in walls])
    units = company(x + 8, y + 18)
    request = job(units, (x + 120, y + 30), shape=shape, facing=[3, 0], width=30)
    reply = client.ok(request)
    assert {result["status"] for result in reply["results"]} == {"ok"}
    check_march(reply, units, cells_of(x, y, 150, 60) - cells_of(*walls[0]) - cells_of(*walls[1]))

    widths = [math.dist(stage["left"], stage["right"]) for stage in reply["route"]]
    assert min(widths) <= 4 and widths[0] == pytest.approx(widths[-1], abs=0.01) and widths[0] > 12
    fronts = [[r["slot"][0] for r in reply["results"][role::2]] for role in (0, 1)]
    assert min(fronts[0]) > max(fronts[1]) and reply["facing"] == [1, 0]
    assert {**client.ok(request), "id": 0} == {**reply, "id": 0}


@pytest.mark.parametrize("seed", range(8))
def test_scattered_units_march_among_rocks(client, seed):
    chance = random.Random(seed)
    rocks = [
        (chance.randrange(110), chance.randrange(60), chance.randint(1, 6), chance.randint(1, 6))
        for _ in range(50)
    ]
    client.create("w", 150, 60, changes=[wall(*rock) for rock in rocks])
    units = [{**unit, "at": [chance.randrange(140), chance.randrange(56)]} for unit in company()]
    reply = client.ok(job(units, gap=seed % 3, facing=[seed - 4, 1]))
    free = cells_of(0, 0, 150, 60).difference(*(cells_of(*rock) for rock in rocks))
    assert len(check_march(reply, units, free)) > 40


@pytest.mark.parametrize("goal", [(20, 20), (140, 20)])
def test_a_lone_unit_faces_the_way_it_came(client, goal):
    client.create("w", 150, 60)
    units = [{"at": [20, 20], "size": 1, "speed": 5}]
    reply = client.ok(job(units, goal))
    assert check_march(reply, units, cells_of(0, 0, 150, 60)) == {goal}
    assert reply["facing"] == [1, 0]
    assert reply["timetable"][-1][0] == pytest.approx((goal[0] - 20) / 5, rel=0.04)


def test_a_short_move_goes_straight_and_keeps_the_order(client):
    client.create("w", 40, 40)
    rows = [14, 10, 18, 12, 16]
    reply = client.ok(job([{"at": [10, y]} for y in rows], (15, 14), shape="line"))
    assert [result["slot"] for result in reply["results"]] == [[15, y] for y in rows]
    assert {len(track(reply, result)) for result in reply["results"]} == {2}


def test_units_that_cannot_march_fail_alone(client):
    pen = [wall(0, 8, 9, 1), wall(8, 0, 1, 9)]
    client.create("w", 150, 60, changes=[*pen, *(wall(*rect) for rect in GATE)])
    units = [
        {"at": [20, 30]},
        {"at": [-1, 30]},
        {"at": [59, 5], "size": 2},
        {"at": [2, 2]},
        {"at": [20, 40], "size": 7},
    ]
    bad = ["out_of_bounds", "start_blocked"]
    assert statuses(client, units) == ["ok", *bad, "unreachable", "unreachable"]
    assert statuses(client, units, (61, 5)) == ["goal_blocked", *bad, *["goal_blocked"] * 2]
    assert statuses(client, units, (150, 5)) == ["out_of_bounds"] * 5
    assert statuses(client, [{"at": [2, 2], "size": 4}] * 5, (2, 2))[-1] == "no_room"
    assert statuses(client, []) == []


def test_the_profile_and_changes_hold_and_links_are_not_taken(client):
    link = {"do": "link", "name": "jump", "from": [30, 30], "to": [100, 30], "cost": 0}
    moat = {"do": "area", "name": "moat", "rect": [60, 0, 4, 60], "block": True, "except": ["air"]}
    client.create("w", 150, 60, changes=[link, moat])
    units = [{"at": [20, 30]}, {"at": [20, 40]}]
    assert statuses(client, units) == ["needs_path"] * 2
    flier = {"do": "profile", "name": "flier", "size": 3, "tags": ["air"]}
    reply = client.ok(job(units, profile="flier", changes=[flier]))
    sized = [{**unit, "size": 3, "speed": 1} for unit in units]
    assert len(check_march(reply, sized, cells_of(0, 0, 150, 60))) == 18
    assert client.error(job(units, profile="flier"))["code"] == "unknown_profile"


def test_no_slot_or_track_is_across_a_fence(client):
    edges = [[[121, y], [122, y]] for y in range(2, 60)]
    client.create("w", 150, 60, changes=[{"do": "fence", "name": "rail", "edges": edges}])
    units = company()
    reply = client.ok(job(units))
    assert len(check_march(reply, units, cells_of(0, 0, 122, 60))) == 140


def test_refusals_name_the_field(client):
    client.create("w", 150, 60)
    unit = {"at": [1, 1]}
    for request, code, start in [
        (job([unit] * 1025), "too_large", "units: 1025 items"),
        (job([unit, {}]), "bad_request", "units[1].at: missing"),
        (job([{**unit, "size": 17}]), "bad_request", "units[0].size:"),
        (job([{**unit, "speed": 0}]), "bad_request", "units[0].speed: expected a number from"),
        (job([{**unit, "role": 16}]), "bad_request", "units[0].role:"),
        (job([{**unit, "mass": 1}]), "bad_request", "units[0].mass:"),
        (job([unit], facing=[0, 0]), "bad_request", "facing: expected a direction"),
        (job([unit], facing="north"), "bad_request", "facing: expected a direction"),
        (job([unit], shape="ring"), "bad_request", "shape:"),
        (job([unit], width=257), "bad_request", "width:"),
        (job([unit], gap=9), "bad_request", "gap:"),
    ]:
        error = client.error(request)
        assert error["code"] == code and error["message"].startswith(start), error
    client.create("w", 9, 9, grid="odd-r", replace=True)
    assert client.error(job([unit]))["code"] == "unsupported"
    client.create("w", 8192, 8192, replace=True)
    error = client.error(job([{**unit, "size": size} for size in range(1, 6)]))
    assert error["code"] == "too_large" and error["message"].startswith("units: 5 different sizes")


def test_the_largest_group_is_planned_or_stopped_by_its_deadline(client):
    client.create("w", 2048, 300)
    units = [{"at": [i % 32, i // 32]} for i in range(1024)]
    assert client.error(job(units, (1900, 150), deadline_ms=1))["code"] == "expired"
    results = client.ok(job(units, (1900, 150)))["results"]
    assert len({tuple(result["slot"]) for result in results}) == 1024


def test_a_route_of_too_many_stages_is_refused(client):
    walls = [wall(y // 2 % 2, y, 1023, 1) for y in range(1, 220, 2)]
    client.create("w", 1024, 221, changes=walls)
    error = client.error(job([{"at": [0, 0]}], (500, 220)))
    assert error["code"] == "too_large" and error["message"].startswith("to: the route")


def test_large_units_gather_on_the_side_of_a_door_that_most_are_on(client):
    door = {"do": "paint", "rect": [30, 5, 1, 1], "terrain": 1}
    client.create("w", 60, 30, changes=[wall(30, 0, 1, 30), door])
    for most, few in (2, 50), (50, 2):
        units = [{"at": at, "size": 3} for at in ([few, 2], [most, 2], [most, 8])]
        reply = client.ok({"op": "formation", "world": "w", "units": units, "to": [30, 5]})
        assert [result["status"] for result in reply["results"]] == ["unreachable", "ok", "ok"]
