"""`steer` over ramps, stepped as a game would step it. The crowds are simulated."""

import math
import struct

import pytest
from floor_model import FloorUnit, FloorWorld
from floor_plane_model import FloorPlane


def bridge(radius=None):
    """Open ground, and a deck from x = 6 to 14 that is five cells wide."""
    west = [[[5, y, 0], [6, y, 1]] for y in range(4, 9)]
    east = [[[13, y, 1], [14, y, 0]] for y in range(4, 9)]
    changes = [
        {"do": "paint", "rect": [0, 0, 20, 13], "terrain": 1},
        {"do": "paint", "rect": [6, 4, 8, 5], "terrain": 1, "floor": 1},
        {"do": "ramp", "name": "ends", "edges": west + east},
        {"do": "profile", "name": "default", **({"radius": radius} if radius else {})},
    ]
    size = {"width": 20, "height": 13, "floors": 2}
    return {"op": "world.create", "world": "w", **size, "fill": 0, "changes": changes}


def steer(client, agents, **fields):
    return client.ok({"op": "steer", "world": "w", "agents": agents, "time_step": 0.2, **fields})[
        "results"
    ]


def walk(client, agents, **fields):
    """Yields the agents' positions after each step, until all have arrived."""
    for _ in range(400):
        results = steer(client, agents, **fields)
        if all(result["status"] == "arrived" for result in results):
            return
        for agent, result in zip(agents, results):
            agent["velocity"], agent["at"] = result["velocity"], result["next"]
        yield [agent["at"] for agent in agents]
    pytest.fail(f"not all arrived: {agents}")


@pytest.mark.parametrize("radius", [None, 1, 1.3])
@pytest.mark.parametrize(
    "start, goal", [([10, 6.5, 0], [10, 6.5, 1]), ([9, 6, 1], [8, 2, 0]), ([2, 2, 0], [12, 7, 1])]
)
def test_an_agent_goes_round_by_the_ramp_and_keeps_clear(client, radius, start, goal):
    client.ok(bridge(radius))
    plane = FloorPlane(FloorUnit(FloorWorld(bridge(radius))))
    plane.radius = (radius or 0.4) - 1e-3
    before = start
    for (at,) in walk(client, [{"at": start, "to": goal}]):
        swept = plane.sweep(
            (math.floor(before[0]), math.floor(before[1]), before[2]), before[:2], at[:2]
        )
        assert swept and at[2] in {
            swept[cell][2] for cell in plane.touching(at) if cell in swept
        }, (before, at)
        before = at
    assert before[2] == goal[2] and math.dist(before, goal) <= (radius or 0.4) + 1e-4


def test_an_agent_goes_straight_over_a_bridge(client):
    client.ok(bridge())
    track = [at for (at,) in walk(client, [{"at": [2, 6.5], "to": [18, 6.5]}])]
    assert all(y == 6.5 and floor == (6 <= x < 14) for x, y, floor in track if x % 1)
    assert len(track) <= 16 / 0.3 + 1


def test_agents_avoid_each_other_along_a_ramp_but_not_through_a_floor(client):
    client.ok(bridge())

    def head_on(x, floors):
        agents = [
            {"at": [x + side, 6.5, floor], "velocity": [-side, 0], "wish": [-side, 0]}
            for side, floor in zip([-1, 1], floors)
        ]
        return [result["velocity"] for result in steer(client, agents)]

    assert head_on(10, [0, 1]) == [[1, 0], [-1, 0]]
    assert head_on(6, [0, 1]) == head_on(10, [1, 1]) != [[1, 0], [-1, 0]]
    agents = [{"at": [x, 6.5], "to": [20 - x, 6.5]} for x in (1, 19, 2, 18)]
    for places in walk(client, agents):
        assert min(math.dist(a[:2], b[:2]) for i, a in enumerate(places) for b in places[:i]) > 0.79


def test_zones_and_bad_positions_keep_to_their_floors(client):
    client.ok(bridge())
    agents = [{"at": at} for at in ([10, 6, 0], [10, 6, 1], [10, 6, 2], [10, 70, 0])]
    results = steer(
        client, agents, zones=[{"rect": [0, 0, 20, 90], "floor": 1, "radius_scale": 0.5}]
    )
    assert [result.get("radius") for result in results] == [None, 0.2, None, None]
    assert [result["status"] for result in results] == [
        "ok",
        "ok",
        "out_of_bounds",
        "out_of_bounds",
    ]
    assert results[2]["velocity"] == [0, 0] and results[3]["velocity"][1] < 0


def test_an_agent_follows_the_ground_in_three_dimensions(client):
    ground = [0] * (20 * 13)
    deck = [
        min(x - 5, 14 - x) if 6 <= x < 14 and 4 <= y < 9 else math.nan
        for y in range(13)
        for x in range(20)
    ]
    data = bytes(20 * 13 * 2) + struct.pack(f"<{2 * len(deck)}f", *ground, *deck)
    body = {key: value for key, value in bridge().items() if key != "fill"}
    client.ok({**body, "heights": True}, data)
    agents = [{"at": [10, 0, 6.5], "to": [10, 4, 6.5]}]
    heights = [y for ((_, y, _),) in walk(client, agents, coordinates="world")]
    assert (
        heights[0] == 0 and heights[-1] == pytest.approx(4, abs=0.3) and heights == sorted(heights)
    )


@pytest.mark.parametrize("zone", [{"area": "door"}, {"rect": [6, 4, 2, 5], "floor": 1}], ids=str)
def test_a_zone_fades_over_a_ramp_but_not_through_a_floor(client, zone):
    body = bridge()
    door = {"do": "area", "name": "door", "rect": [6, 4, 2, 5], "floor": 1, "penalty": 0}
    client.ok({**body, "changes": [*body["changes"], door]})
    positions = [[7, 6.5, 1], [8.8, 6.5, 1], [5.2, 6.5, 0], [7, 6.5, 0], [8.8, 6.5, 0], [7, 3.5, 0]]
    results = steer(client, [{"at": at} for at in positions], zones=[{**zone, "radius_scale": 0.5}])
    radii = [result.get("radius", 0.4) for result in results]
    assert radii == pytest.approx([0.2, 0.3, 0.3, 0.4, 0.4, 0.4])
