"""How paths look: variety, turns, margins, smoothing and any-angle lines."""

import collections
import math

import pytest
from harness import wall

MODES = pytest.mark.parametrize("mode", ["fast", "exact"])


def paths(client, start, goal, seeds=(None,), **fields):
    queries = [
        {"from": start, "to": goal, **({} if s is None else {"variation": s})} for s in seeds
    ]
    return client.ok({"op": "path", "world": "w", "queries": queries, **fields})["results"]


@MODES
def test_seeds_spread_evenly_over_the_shortest_paths(client, mode):
    client.create("w", 200, 200)
    results = paths(client, (126, 130), (117, 135), range(1000), mode=mode)
    counts = collections.Counter(str(result["path"]) for result in results)
    assert len(counts) >= 120 and max(counts.values()) <= 30
    assert {result["cost"] for result in results} == {11.07107}
    assert results[7] == paths(client, (126, 130), (117, 135), mode=mode, variation=7)[0]

    results = paths(client, (126, 130), (117, 135), range(40), mode=mode, turn_cost=0.5)
    assert {len(result["path"]) for result in results} == {3}
    assert len({str(result["path"]) for result in results}) == 2


@MODES
def test_long_paths_vary_on_both_sides_of_the_straight_line(client, mode):
    client.create("w", 1500, 800, changes=[wall(100, 40, 30, 30)])
    results = paths(client, (0, 0), (1499, 750), range(2), mode=mode, output="cells")
    assert len({str(result["path"]) for result in results}) == 2
    assert all(abs(result["path"][750][1] - 375) < 80 for result in results)


@MODES
def test_a_margin_is_kept_where_there_is_room(client, mode):
    wary = {"do": "profile", "name": "default", "wall_margin": 2}
    client.create(
        "w", 100, 60, changes=[wall(30, 0, 6, 34), wall(70, 0, 1, 30), wall(70, 31, 1, 29), wary]
    )
    result = paths(client, (10, 10), (90, 30), mode=mode, output="cells")[0]
    assert [70, 30] in result["path"]
    assert not [c for c in result["path"] if 28 <= c[0] <= 37 and c[1] <= 35]
    assert result["cost"] == pytest.approx(sum(map(math.dist, result["path"], result["path"][1:])))
    job = {"op": "matrix", "world": "w", "mode": mode, "sources": [[10, 10]], "targets": [[90, 30]]}
    assert client.ok(job)["costs"] == [[result["cost"]]]
    assert (
        paths(client, (10, 10), (90, 30), mode=mode, max_cost=result["cost"] - 1)[0]["status"]
        == "found"
    )


def test_a_smooth_path_is_straight_but_keeps_to_its_road(client):
    road = {"do": "paint", "line": [[0, 0], [20, 0], [20, 7]], "terrain": 1}
    client.create("w", 30, 10, fill=4, changes=[road], origin=[-1, -1])
    assert paths(client, (0, 0), (20, 7), output="smooth")[0]["path"] == [
        [0.5, 0.5],
        [19.5, 0.5],
        [20.5, 1.5],
        [20.5, 7.5],
    ]
    assert paths(client, (-1, 2), (16, 8), output="smooth", changes=[{**road, "terrain": 4}])[0][
        "path"
    ] == [[-0.5, 2.5], [16.5, 8.5]]


@pytest.mark.parametrize("fields", [{"output": "smooth"}, {"mode": "any_angle"}])
def test_a_vehicle_swings_wide_to_keep_its_radius(client, fields):
    client.create("w", 60, 60, changes=[wall(0, 20, 30, 20)])
    path = paths(client, (3, 10), (3, 50), turn_radius=6, **fields)[0]["path"]
    for a, b, c in zip(path, path[1:], path[2:]):
        twice_area = abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))
        assert math.dist(a, b) * math.dist(b, c) * math.dist(a, c) >= 5.9 * 2 * twice_area
        assert twice_area < 0.21 * math.dist(a, b) * math.dist(b, c)


def test_any_angle_honours_size_and_areas(client):
    house = {"do": "area", "name": "house", "rect": [5, 1, 2, 5], "block": True}
    client.create("w", 12, 9, fill=2, changes=[house, {"do": "profile", "name": "big", "size": 2}])
    small = paths(client, (0, 0), (10, 1), mode="any_angle")[0]
    assert small["path"] == [[0.5, 0.5], [7, 1], [10.5, 1.5]]
    assert small["cost"] == pytest.approx(2 * (math.hypot(6.5, 0.5) + math.hypot(3.5, 0.5)))
    big = paths(client, (0, 0), (10, 1), mode="any_angle", profile="big")[0]
    assert big["path"] == [[0.5, 0.5], [4, 6], [7, 6], [10.5, 1.5]]
    near = paths(client, (0, 3), (6, 3), mode="any_angle", partial=True, max_cost=30)[0]
    assert (near["status"], near["path"][-1]) == ("partial", [7.5, 3.5])
    assert paths(client, (0, 0), (10, 1), mode="any_angle", max_cost=20) == [
        {"status": "over_budget"}
    ]


def test_any_angle_takes_links(client):
    stairs = {"do": "link", "name": "stairs", "from": [3, 4], "to": [12, 1], "cost": 2.5}
    client.create("w", 20, 9, changes=[wall(8, 0, 1, 9), stairs])
    (found,) = paths(client, (0, 0), (16, 4), mode="any_angle")
    assert found["path"] == [[0.5, 0.5], [3.5, 4.5], [12.5, 1.5], [16.5, 4.5]]
    assert (found["cost"], found["links"]) == (12.5, [{"name": "stairs", "at": 1}])
    assert paths(client, (16, 4), (0, 0), mode="any_angle") == [{"status": "unreachable"}]


def test_rounding_keeps_to_the_road(client):
    client.create(
        "w",
        12,
        12,
        fill=9,
        changes=[{"do": "paint", "line": [[0, 0], [10, 0], [10, 10]], "terrain": 1}],
    )
    sharp = paths(client, (0, 1), (10, 10), output="smooth")[0]["cost"]
    for radius in (3, 6):
        assert (
            paths(client, (0, 1), (10, 10), output="smooth", turn_radius=radius)[0]["cost"]
            < sharp + 1
        )


@MODES
def test_a_budget_is_for_the_smooth_path(client, mode):
    client.create("w")
    results = [
        paths(client, (0, 0), (4, 2), mode=mode, output="smooth", max_cost=most)[0]
        for most in (4.5, 4.4)
    ]
    assert [result["status"] for result in results] == ["found", "over_budget"]


def test_a_far_link_does_not_narrow_the_choice(client):
    link = {"do": "link", "name": "far", "from": [999, 0], "to": [999, 5], "cost": 1}
    client.create("w", 1000, 1000, changes=[wall(100, 100, 21, 21), link])
    results = paths(client, (60, 110), (160, 110), range(60), output="cells")
    assert 15 < sum(result["path"][50][1] < 110 for result in results) < 45


@pytest.mark.parametrize("diagonal", ["corner", "always"])
def test_a_smooth_path_goes_round_a_corner_that_the_profile_cuts(client, diagonal):
    profile = {"do": "profile", "name": "default", "diagonal": diagonal}
    client.create("w", 2, 2, changes=[wall(1, 0, 1, 1), profile])
    assert paths(client, (0, 0), (1, 1), output="smooth") == [
        {"status": "found", "cost": 2, "path": [[0.5, 0.5], [0.5, 1.5], [1.5, 1.5]]}
    ]


@pytest.mark.parametrize("radius", [0, 2])
def test_a_profile_that_passes_between_walls_that_touch_does_so_in_the_plane(client, radius):
    slim = {"do": "profile", "name": "default", "diagonal": "always"}
    client.create("w", 8, 6, changes=[wall(4, 0, 1, 3), wall(3, 3, 1, 3), slim])
    smooth = paths(client, (0, 2), (7, 3), output="smooth", turn_radius=radius)[0]["path"]
    assert smooth[smooth.index([3.5, 2.5]) + 1] == [4.5, 3.5]
    line = paths(client, (0, 2), (4, 5), mode="any_angle", turn_radius=radius)[0]["path"]
    assert line == [[0.5, 2.5], [4, 3], [4.5, 5.5]]


@MODES
def test_of_two_exits_that_lead_on_escape_takes_the_cheaper(client, mode):
    client.create("w", 9, 40, changes=[wall(4, 0, 1, 39)])
    for x, first in (0, 3), (8, 5):
        result = paths(client, (4, 0), (x, 0), mode=mode, escape=True, max_cost=3)[0]
        assert result["path"] == [[first, 0], [x, 0]]


def test_escape_looks_past_a_fence_only_so_far(client):
    rail = {"do": "fence", "name": "rail", "edges": [[[200, 0], [201, 0]]]}
    client.create("w", 202, 1, changes=[rail, wall(73, 0, 128, 1)])
    assert paths(client, (200, 0), (0, 0), escape=True)[0]["path"] == [[72, 0], [0, 0]]
    results = paths(client, (200, 0), (0, 0), escape=True, changes=[wall(72, 0, 1, 1)])
    assert results == [{"status": "start_blocked"}]
