"""`steer`, stepped as a game would step it."""

import math

import pytest
from harness import wall


def job(agents, **fields):
    return {"op": "steer", "world": "w", "agents": agents, **fields}


def steer(client, agents, **fields):
    return client.ok(job(agents, **fields))["results"]


def walk(client, agents, steps, **fields):
    """Yields the agents' positions after each step, until all have arrived."""
    for _ in range(steps):
        results = steer(client, agents, time_step=0.2, **fields)
        if all(result["status"] == "arrived" for result in results):
            return
        for agent, result in zip(agents, results):
            agent["velocity"] = result["velocity"]
            agent["at"] = [p + 0.2 * v for p, v in zip(agent["at"], result["velocity"])]
        yield [agent["at"] for agent in agents]
    pytest.fail(f"not all arrived: {agents}")


def head_on():
    return [
        {"at": [4, 5], "velocity": [1, 0], "wish": [1, 0]},
        {"at": [6, 5], "velocity": [-1, 0], "wish": [-1, 0]},
    ]


def test_two_agents_swap_rooms_through_a_door(client):
    walls = [wall(-90, 50, 1, 7), wall(-90, 58, 1, 2)]
    client.create("w", 20, 10, origin=[-100, 50], changes=walls)
    agents = [{"at": [-95, 52], "to": [-84, 52]}, {"at": [-84, 52], "to": [-95, 52]}]
    for places in walk(client, agents, 300):
        assert math.dist(*places) > 0.799
        assert all(57.399 < y < 57.601 for x, y in places if -90 <= x <= -89)


def test_a_fence_of_the_job_is_walked_round_by_those_that_it_acts_on(client):
    client.create("w", 10, 10, changes=[{"do": "profile", "name": "bird", "tags": ["flies"]}])
    edges = [[[4, y], [5, y]] for y in range(8)]
    fence = [{"do": "fence", "name": "rail", "edges": edges, "except": ["flies"]}]
    agents = [{"at": [2.5, 2.5], "to": [7.5, 2.5]}]
    assert steer(client, agents, changes=fence, profile="bird")[0]["velocity"] == [1.5, 0]
    for (place,) in walk(client, agents, 150, changes=fence):
        assert math.dist(place, (5, min(place[1], 8))) > 0.399


def test_routes_do_not_squeeze_between_walls_that_touch(client):
    slim = {"do": "profile", "name": "default", "diagonal": "always"}
    client.create("w", 10, 10, changes=[wall(4, 0, 1, 3), wall(5, 3, 1, 5), slim])
    agents = [{"at": [3.5, 3.5], "to": [6.5, 1.5]}]
    assert max(place[1] for (place,) in walk(client, agents, 150)) > 8


def test_zones_thin_agents_and_switch_avoidance_off(client):
    stairs = {"do": "area", "name": "stairs", "circle": [5, 5, 2], "penalty": 1}
    client.create("w", 10, 10, changes=[stairs])
    plain = steer(client, head_on())
    assert plain[0]["velocity"][1] > 0.1 and "radius" not in plain[0]
    for place in ({"area": "stairs"}, {"rect": [3, 3, 5, 5]}):
        thin = steer(client, head_on(), zones=[{**place, "radius_scale": 0.25}])
        assert [result["radius"] for result in thin] == [0.1, 0.1]
        assert 0 < thin[0]["velocity"][1] < plain[0]["velocity"][1]
        through = steer(client, head_on(), zones=[{**place, "avoid": False}])
        assert [result["velocity"] for result in through] == [[1, 0], [-1, 0]]
    zones = [{"area": "stairs", "avoid": False, "radius_scale": 0.5}]
    off = [{"do": "switch", "name": "stairs", "active": False}]
    assert steer(client, head_on(), zones=zones, changes=off) == plain


def test_each_agent_has_its_own_status(client):
    link = {"do": "link", "name": "hatch", "from": [1, 8], "to": [12, 8], "cost": 1}
    client.create("w", 20, 10, changes=[wall(10, 0, 1, 10), wall(15, 0, 1, 10), link])
    agents = {
        "ok": {"at": [2, 2], "wish": [1, 0]},
        "arrived": {"at": [5, 5], "to": [5, 6], "within": 1},
        "at_link": {"at": [1.5, 8.5], "to": [13, 2]},
        "unreachable": {"at": [7, 2], "to": [18, 2]},
        "goal_blocked": {"at": [7, 8], "to": [10.5, 2]},
        "start_blocked": {"at": [15.5, 5.5]},
        "out_of_bounds": {"at": [-5e8, 5.5]},
    }
    results = steer(client, list(agents.values()))
    assert [result["status"] for result in results] == list(agents)
    assert results[3]["velocity"] == [0, 0] and results[6]["velocity"] == [1.5, 0]
    assert steer(client, []) == []


def test_refusals_name_the_field(client):
    client.create("w", 10, 10, changes=[{"do": "profile", "name": "cart", "size": 2}])
    one = [{"at": [1, 1]}]
    for body, code, message in [
        (job([{}]), "bad_request", "agents[0].at: missing"),
        (job([{"at": [1, "2"]}]), "bad_request", "agents[0].at: expected [x, y]"),
        (job([{"at": [1e300, 0]}]), "bad_request", "agents[0].at: expected numbers from"),
        (job([{"at": [1, 1], "radius": 0}]), "bad_request", "agents[0].radius: expected a number"),
        (job([{"at": [1, 1], "to": [2, 2], "wish": [0, 0]}]), "bad_request", "not both"),
        (job(one, time_step=0), "bad_request", "time_step: expected a number from 0.001 to 60"),
        (job(one, zones=[{"avoid": False}]), "bad_request", "zones[0]: expected one of"),
        (job(one, zones=[{"area": "x"}]), "bad_request", 'zones[0].area: "w" has no area "x"'),
        (job(one, zones=[{}] * 257), "too_large", "zones: 257 items"),
        (job([{}] * 100001), "too_large", "agents: 100001 items"),
        (job(one, profile="cart"), "unsupported", "size is over 1"),
        (job(one * 50000, deadline_ms=1), "expired", "deadline_ms"),
    ]:
        error = client.error(body)
        assert error["code"] == code and message in error["message"], error


def test_the_most_agents_may_share_a_hidden_target_but_not_have_one_each(client):
    client.create("w", 700, 700, changes=[wall(640, 0, 1, 699)])
    places = [[1 + i % 316 * 2, 1 + i // 316 * 2] for i in range(100000)]
    results = steer(client, [{"at": place, "to": [690, 5]} for place in places])
    assert len(results) == 100000 and {result["status"] for result in results} == {"ok"}
    apart = [{"at": places[i], "to": [645 + i % 50, i // 50]} for i in range(4097)]
    error = client.error(job(apart))
    assert error["code"] == "too_large" and "more than 4096 cells" in error["message"]


def test_an_agent_leaves_a_shut_gate_on_its_own_side(client):
    client.create("w", 21, 11, changes=[wall(10, 0, 1, 11)])
    west, east = steer(client, [{"at": [10.01, 2.5]}, {"at": [10.99, 8.5]}])
    assert (west["velocity"], east["velocity"]) == ([-1.5, 0], [1.5, 0])


def test_a_target_on_expensive_ground_is_approached_over_cheap_ground(client):
    bog = {"do": "area", "name": "bog", "rect": [10, 5, 40, 10], "cost": 50}
    client.create("w", 60, 30, changes=[bog])
    places = walk(client, [{"at": [5.5, 10.5], "to": [49.5, 10.5]}], 400)
    assert not any(11 < x < 48 and 6 < y < 14 for ((x, y),) in places)


def test_an_agent_in_a_wall_leaves_on_its_side_of_a_fence(client):
    barn = {"do": "area", "name": "barn", "rect": [2, 0, 3, 3], "block": True}
    rail = {"do": "fence", "name": "rail", "edges": [[[4, y], [5, y]] for y in range(3)]}
    client.create("w", 9, 3, changes=[barn, rail])
    agents = [{"at": [4.9, 1.5], "to": [0.5, 1.5]}]
    assert max(place[0] for (place,) in walk(client, agents, 50)) < 4.9
    pen = {"do": "fence", "name": "pen", "edges": [[[1, y], [2, y]] for y in range(3)]}
    assert steer(client, [{"at": [4.9, 1.5]}], changes=[pen]) == [
        {"status": "start_blocked", "velocity": [0, 0]}
    ]


def test_an_agent_in_the_middle_of_a_wall_leaves_towards_its_target(client):
    client.create("w", 5, 1, changes=[wall(2, 0, 1, 1)])
    for x, velocity in (0.5, [-1.5, 0]), (4.5, [1.5, 0]):
        assert steer(client, [{"at": [2.5, 0.5], "to": [x, 0.5]}])[0]["velocity"] == velocity


@pytest.mark.parametrize("order", [("has", "lacks"), ("lacks", "has")])
def test_a_zone_names_an_area_of_its_own_world_whichever_was_used_first(client, order):
    outside = {"do": "area", "name": "porch", "rect": [50, 50, 2, 2], "penalty": 1}
    client.create("has", 10, 10, changes=[outside])
    client.create("lacks", 10, 10)
    for world in order * 2:
        request = job(head_on(), world=world, zones=[{"area": "porch", "avoid": False}])
        if world == "has":
            assert client.ok(request)["results"] == steer(client, head_on(), world=world)
        else:
            assert client.error(request)["code"] == "bad_request"
