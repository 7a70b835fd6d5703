"""Typed results of `steer` and `formation`, against the replies' JSON and marching.py."""

import copy
import json
import math
import random

import pytest
from harness import PATIENCE, Client, wall
from marching import look_up, position, track
from test_client import OK, OUT_OF_BOUNDS, game, open_library  # noqa: F401
from test_client_floors import form, place  # noqa: F401

ARRIVED, STUCK, NO_AGENT = 10, 13, -1
WORLD = {"coordinates": "world"}


def above(form, point):  # noqa: F811
    return point[::2] if form == "y" else point[:2]


def spot(form, x, y, floor):  # noqa: F811
    """The centre of a cell."""
    return [x + 0.5, y + 0.5, floor] if form == "cells" else place(form, x, y, floor)


def fields_of(form):  # noqa: F811
    return {} if form == "cells" else WORLD


def test_steering_has_velocities_radii_and_what_blocks_an_agent(game, client):  # noqa: F811
    client.create("w", 12, 5, cell_size=4, changes=[wall(6, 0, 1, 2), wall(6, 3, 1, 2)])
    agents = [{"at": [6, 6], "wish": [3, 1]}, {"at": [26, 10], "max_speed": 0}]
    agents += [{"at": [18, 10], "to": [42, 10]}, {"at": [42, 18], "to": [42, 18]}]
    zones = [{"rect": [0, 0, 8, 8], "radius_scale": 0.5}]
    result = game.ok({"agents": agents, "zones": zones, **WORLD}, op="steer", world="w")
    answers = result["answers"]
    assert [answer["status"] for answer in answers] == [OK, OK, STUCK, ARRIVED]
    assert [answer["blocked_by"] for answer in answers] == [NO_AGENT, NO_AGENT, 1, NO_AGENT]
    assert [answer["radius"] for answer in answers] == [0.8, 0, 0, 0]
    assert answers[0]["velocity"][0] > 2
    assert [a["velocity"] for a in answers] == [r["velocity"] for r in result["json"]["results"]]


def test_steering_gives_the_next_floor_or_height(game, form):  # noqa: F811
    speed = 1 if form == "cells" else 2
    agents = [{"at": spot(form, 2, 0, 0), "wish": [speed, 0], "max_speed": speed}]
    result = game.ok({"agents": agents, "time_step": 1, **fields_of(form)}, op="steer", world="w")
    (answer,), there = result["answers"], result["json"]["results"][0]["next"]
    assert answer["position"] == above(form, there) and there[0] > 3 * speed
    assert (answer["position_3d"] == there) if form in "yz" else (answer["floor"] == 1)


def moments(reply):
    end = reply["timetable"][-1][0]
    return [end * share / 37 for share in range(40)]


def march(game, client, **fields):  # noqa: F811
    client.create("w", 40, 20, cell_size=2, offset=[-9, 4], changes=[wall(18, 0, 2, 14)])
    cells = [(2, 2), (5, 3), (2, 7), (6, 8), (50, 1), (34, 6)]
    *starts, goal = [[2 * x - 8, 2 * y + 5] for x, y in cells] if fields else cells
    units = [{"at": at, "size": 1 + i % 2, "role": i % 3} for i, at in enumerate(starts)]
    return game.ok({"units": units, "to": goal, **fields}, op="formation", world="w")


@pytest.mark.parametrize("fields", [{}, WORLD], ids=str)
def test_a_march_gives_each_place_at_any_time(game, client, fields):  # noqa: F811
    result = march(game, client, **fields)
    reply, answers = result["json"], result["answers"]
    assert [answer["status"] for answer in answers] == [OK] * 4 + [OUT_OF_BOUNDS]
    for unit, orders in enumerate(reply["results"][:4]):
        assert answers[unit]["position" if fields else "cell"] == orders["slot"]
        for seconds in moments(reply):
            expected = position(reply, track(reply, orders), seconds)
            assert game.call("march", unit, seconds)["position"] == pytest.approx(expected)
        assert game.call("march", unit, -5) == game.call("march", unit, 0)
        assert game.call("march", unit, "inf") == game.call("march", unit, 1e6)
    for unit, seconds in (4, 0), (5, 0), (-1, 0), (0, "nan"):
        assert game.call("march", unit, seconds)["position"] == [None, None]
    place = game.call("march", 0, 0)
    assert (place["seconds"], place["facing"]) == (reply["timetable"][-1][0], reply["facing"])
    assert (place["floor"], place["position_3d"]) == (0, [None] * 3)


def test_a_march_has_floors_or_heights(game, form):  # noqa: F811
    body = {"units": [{"at": place(form, 0, 0, 0)}], "to": place(form, 5, 0, 1)}
    result = game.ok({**body, **fields_of(form)}, op="formation", world="w")
    reply, (answer,) = result["json"], result["answers"]
    assert (answer["position_3d"] == body["to"]) if form in "yz" else (answer["floor"] == 1)
    places = [game.call("march", 0, seconds) for seconds in moments(reply)]
    assert places[0]["position"] == pytest.approx(above(form, spot(form, 0, 0, 0)))
    assert places[-1]["position"] == pytest.approx(above(form, spot(form, 5, 0, 1)))
    for seconds, found in zip(moments(reply), places):
        if form in "yz":
            (distance,) = look_up(reply["timetable"], seconds)
            (height,) = look_up(reply["results"][0]["heights"], distance)
            x, y = found["position"]
            expected = [x, height, y] if form == "y" else [x, y, height]
            assert found["position_3d"] == pytest.approx(expected)
        else:
            past_ramp = found["position"][0] - (3 if form == "cells" else 6)
            assert abs(past_ramp) < 0.01 or found["floor"] == (past_ramp > 0)
    assert form not in "yz" or places[-1]["position_3d"] == pytest.approx(body["to"])


def test_leading_aims_the_agents_and_slows_the_clock_for_stragglers(game, client):  # noqa: F811
    reply = march(game, client, **WORLD)["json"]
    tracks = [track(reply, orders) for orders in reply["results"][:4]]
    places = [position(reply, marks, 10) for marks in tracks] + [[0, 0]]
    for late, pace in (0, 1), (1, 0.5), (4, 0.2):
        numbers = [n for i, (x, y) in enumerate(places) for n in (x, y + 99 * (i < late))]
        led = game.call("lead", 10, 0.1, *numbers)
        assert led["clock"] == pytest.approx(10 + 0.1 * pace)
        for aim, marks in zip(led["aims"], tracks):
            assert aim == pytest.approx(position(reply, marks, led["clock"]))
        assert led["aims"][4] == [60, 17]


def test_other_results_have_no_march(game, client):  # noqa: F811
    client.create("w")
    for op in "info", "formation":
        game.ask(op=op, world="w")
        place = game.call("march", 0, 0)
        assert (place["position"], place["seconds"]) == ([None, None], 0)
        assert game.call("lead", 3, 0.1) == {"clock": 3, "aims": []}


class Impostor:
    """Answers the jobs of a partition that has no worker."""

    def __init__(self, server, open_library):  # noqa: F811
        self.library = open_library(server.url, partition="mock")
        self.redis, self.key, self.last = server.redis, Client(server.redis, "mock").key, "0"

    def answer(self, reply):
        request = self.library.submit(op="formation", world="w")
        entries = self.redis.xread({self.key("jobs"): self.last}, 1, PATIENCE * 1000)
        self.last, entry = entries[0][1][0]
        while int(entry[b"id"]) != request:  # one that was sent again
            self.last, entry = self.redis.xread({self.key("jobs"): self.last}, 1, 0)[0][1][0]
        text = json.dumps({**reply, "id": entry[b"id"].decode()})
        self.redis.rpush(self.key("reply:" + entry[b"client"].decode()), text)
        return self.library.wait(request)


def changed(reply, path, value):
    reply = inner = copy.deepcopy(reply)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return reply


def test_a_damaged_march_is_an_error(game, client, server, open_library):  # noqa: F811
    reply, impostor = march(game, client)["json"], Impostor(server, open_library)
    assert not impostor.answer(reply)["error"]
    empty = {**reply["results"][0], "join": [], "leave": [], "stages": [0, 0]}
    for path, value in [
        (("timetable",), []),
        (("timetable", 0), [0]),
        (("route",), None),
        (("route", 0, "left"), "west"),
        (("results", 0), empty),
        (("results", 0, "stages"), [0, len(reply["route"]) + 1]),
        (("results", 0, "stages"), [3, 2]),
        (("results", 0, "stages"), [-1, 2]),
        (("results", 0, "lane"), None),
        (("results", 1, "join", 0), [0, 1]),
        (("floors",), 2),
        (("up",), "y"),
    ]:
        result = impostor.answer(changed(reply, path, value))
        assert (result["error"], result["answers"]) == ("bad_reply", []), path
        assert impostor.library.call("march", 0, 1)["position"] == [None, None]


def test_a_march_from_an_older_worker_is_read(game, client, server, open_library):  # noqa: F811
    reply, impostor = march(game, client)["json"], Impostor(server, open_library)
    del reply["goal"]
    for orders in reply["results"][:4]:
        del orders["speed"]
    assert not impostor.answer(reply)["error"]
    led = impostor.library.call("lead", 10, 0.5)
    assert led["clock"] == 10.5 and led["aims"][4] == [0, 0]
    assert led["aims"][0] == pytest.approx(position(reply, track(reply, reply["results"][0]), 10.5))


def paths_in(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield (key,)
        yield from ((key, *rest) for rest in paths_in(value[key]))


def test_no_damage_makes_the_client_crash(game, form, server, open_library):  # noqa: F811
    impostor, chance = Impostor(server, open_library), random.Random(form)
    group = {"units": [{"at": place(form, 0, y, 0)} for y in (0, 1)], "to": place(form, 5, 0, 1)}
    crowd = {"agents": [{"at": spot(form, 2, 0, 0), "wish": [1, 0]}]}
    junk = [None, [], {}, "x", -1, 2**62, 1e308, -1e308, [[]], [1e308] * 4, 0]
    for op, body in ("formation", group), ("steer", crowd):
        reply = game.ok({**body, **fields_of(form)}, op=op, world="w")["json"]
        paths = list(paths_in(reply))
        for path in chance.sample(paths, min(len(paths), 60)):
            result = impostor.answer(changed(reply, path, chance.choice(junk)))
            assert result["error"] in ("", "bad_reply"), path
            for seconds in 0, 2, math.inf:
                impostor.library.call("march", 0, seconds)
                impostor.library.call("lead", seconds, 0.1)


@pytest.mark.parametrize("heights", [False, True])
@pytest.mark.parametrize("floors", [1, 2])
def test_a_march_of_no_length_is_whole(game, client, floors, heights):  # noqa: F811
    client.create("w", floors=floors, heights=heights)
    here, outside = ([2.5, 0, 1.5], [-9, 0, 1]) if heights else ([2.5, 1.5], [-9, 1])
    for starts, goal in ([], here), ([here], outside), ([outside], here), ([here], here):
        body = {"units": [{"at": at} for at in starts], "to": goal, **WORLD}
        assert len(game.ok(body, op="formation", world="w")["answers"]) == len(starts)
        game.call("lead", 0, 0.1)
    assert game.call("march", 0, 1)["position"] == [2.5, 1.5]
