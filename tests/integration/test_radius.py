"""Profiles with a radius on simulated worlds, against the plain geometry of disc_model.py."""

import math
import os
import random

import pytest
from disc_model import Disc
from model import World, plus
from simulated import GRIDS, Simulation
from test_rules import Trial

SEEDS = int(os.environ.get("PATHYARD_SEEDS", 4))
RADII = [2.1, 0.45, 1.25, 1.2, 0.65, 0.8, 2, 0.5, 0.3, 1.6, 2.8]


class DiscSimulation(Simulation):
    def __init__(self, seed):
        super().__init__(random.Random(seed), GRIDS[seed % len(GRIDS)])
        self.width, self.height = self.random.choice([(66, 35), (36, 65)])
        self.radius = RADII[seed % len(RADII)]

    def profile(self, name):
        profile = {**super().profile(name), "radius": self.radius}
        del profile["size"]
        return profile

    def create(self):
        body, data = super().create()
        rocks = 0.08 / (0.5 + self.radius) ** 2
        data = bytes((cost or 1) * (self.random.random() > rocks) for cost in data)
        self.names = set()
        return {
            **body,
            "changes": [self.profile("unit"), *(self.change() for _ in range(12))],
        }, data


class DiscTrial(Trial):
    unit_kind = Disc

    def check_smoothing(self):
        ends = self.random.choices(list(self.costs), k=4)
        queries = [{"from": self.start, "to": end} for end in ends]
        for radius in (0, 2.5):
            for result in self.ask("path", queries, output="smooth", turn_radius=radius):
                self.unit.check_clearance(result)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_queries_agree_with_plain_geometry(client, seed):
    simulation = DiscSimulation(seed)
    body, data = simulation.create()
    client.ok(body, data)
    world = World(body, data)
    query = {"from": world.origin, "to": world.origin}  # so that its grid is updated below
    client.ok({"op": "path", "world": "w", "profile": "unit", "queries": [query]})
    changes = [simulation.change() for _ in range(4)]
    world.apply(changes)
    what_if = {"changes": changes} if seed % 3 == 0 else {}
    if not what_if:
        client.ok({"op": "world.edit", "world": "w", "changes": changes})
    trial = DiscTrial(client, simulation, world, "unit", **what_if)
    trial.check_all()
    if world.grid.is_hex:
        trial.check_smoothing()


@pytest.mark.parametrize("grid, radius", [("square", 3.6), ("odd-q", 2.2)])
def test_range_to_an_area_is_from_the_cells_that_the_disc_covers(client, grid, radius):
    area = {"do": "area", "name": "a", "rect": [17, 16, 7, 5], "penalty": 1}
    body = {"op": "world.create", "world": "w", "width": 40, "height": 40, "grid": grid}
    body["changes"] = [area, {"do": "profile", "name": "default", "radius": radius}]
    client.ok(body, bytes([1] * 1600))
    world = World(body, [1] * 1600)
    disc = Disc(world, "default")
    for within in (0, 2.5):
        near = {c for cell in world.shape(area) for c in world.grid.disc(cell, within)}
        job = {"op": "field", "world": "w", "format": "direction", "at": world.cells}
        result = client.ok({**job, "queries": [{"to_area": "a", "within": within}]})["results"][0]
        ends = {cell for cell, way in zip(world.cells, result["values"]) if way == 8}
        assert ends == {cell for cell in disc.cost if not near.isdisjoint(disc.covers(cell))}


def create_rooms(client, **profile):
    """Two rooms, joined only by the gap between the corners (20, 20) and (23, 23): 4.24 wide."""
    walls = [[0, 17, 20, 3], [23, 23, 20, 3]]
    changes = [{"do": "paint", "rect": rect, "terrain": 0} for rect in walls]
    changes += [{"do": "profile", "name": "default", **profile}]
    body = {"op": "world.create", "world": "w", "replace": True, "width": 43, "height": 43}
    client.ok({**body, "changes": changes}, bytes([1] * 43 * 43))
    return World({**body, "changes": changes}, [1] * 43 * 43)


@pytest.mark.parametrize(
    "profile, passes",
    [
        ({"radius": 2}, True),
        ({"size": 4}, False),
        ({"radius": 2.13}, False),
        ({"radius": 2.13, "diagonal": "always"}, False),
        ({"radius": 2, "diagonal": "never"}, False),
    ],
)
def test_a_disc_passes_a_slanting_gap_that_is_wide_enough(client, profile, passes):
    create_rooms(client, **profile)
    for mode in ("fast", "exact", "any_angle"):
        job = {
            "op": "path",
            "world": "w",
            "mode": mode,
            "queries": [{"from": [5, 5], "to": [30, 34]}],
        }
        assert client.ok(job)["results"][0]["status"] == ("found" if passes else "unreachable")


def test_agents_take_the_radius_of_their_profile(client):
    disc = Disc(create_rooms(client, radius=2), "default")
    agent = {"at": (4.3, 14.1), "to": (40.5, 26.5), "max_speed": 4}
    for _ in range(200):
        job = {"op": "steer", "world": "w", "agents": [agent], "time_step": 0.25}
        result = client.ok(job)["results"][0]
        if result["status"] != "ok":
            break
        there = plus(agent["at"], [speed / 4 for speed in result["velocity"]])
        assert disc.has_room_along(agent["at"], there)
        agent.update(at=there, velocity=result["velocity"])
    assert result["status"] == "arrived"
    assert 1.5 < math.dist(agent["at"], agent["to"]) <= 2


def test_a_formation_of_discs_passes_the_gap(client):
    disc = Disc(create_rooms(client, radius=2), "default")
    units = [{"at": [2 + 5 * i, 4]} for i in range(4)]
    job = {"op": "formation", "world": "w", "units": units, "to": [30, 35]}
    reply = client.ok(job)
    for orders in reply["results"]:
        assert orders["status"] == "ok"
        lane, stages = orders["lane"], reply["route"][slice(*orders["stages"])]
        track = [mark[1:] for mark in orders["join"]]
        track += [[a + (b - a) * lane for a, b in zip(s["left"], s["right"])] for s in stages]
        track += [mark[1:] for mark in orders["leave"]]
        assert all(disc.has_room_along(*leg) for leg in zip(track, track[1:]))
        assert tuple(track[-1]) == plus(orders["slot"], (2, 2))
    centres = [{"at": plus(unit["at"], (2.2, 1.9))} for unit in units]
    placed = client.ok({**job, "units": centres, "to": [30.5, 35.5], "coordinates": "world"})
    assert [r["slot"] for r in placed["results"]] == [
        list(plus(r["slot"], (2, 2))) for r in reply["results"]
    ]
    mixed = client.ok({**job, "units": [*units, {"at": [30, 4], "size": 3}]})
    assert [orders["status"] for orders in mixed["results"]] == ["unreachable"] * 4 + ["ok"]


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"radius": 1, "size": 2}, "size or radius"),
        ({"radius": 0}, "radius"),
        ({"radius": 8.01}, "radius"),
        ({"radius": "2"}, "radius"),
    ],
)
def test_a_bad_radius_is_refused(client, fields, message):
    create_rooms(client)
    changes = [{"do": "profile", "name": "p", **fields}]
    error = client.error({"op": "world.edit", "world": "w", "changes": changes})
    assert error["code"] == "bad_request" and message in error["message"]
