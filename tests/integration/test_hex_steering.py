"""`steer` on hexes, against their edges in the plane. The worlds and crowds are simulated.

PATHYARD_SEEDS sets the number of worlds."""

import itertools
import math
import os
import random
import struct

import pytest
from floor_model import FloorUnit, FloorWorld
from floor_plane_model import FloorPlane
from model import Grid, Unit, World, distance_to_line, plus
from plane_model import Plane, between
from simulated_floors import FloorSimulation

GRIDS = ["odd-r", "even-r", "odd-q", "even-q"]
SEEDS = range(int(os.environ.get("PATHYARD_SEEDS", 8)))
STEP = 0.2
ROUNDING = 1e-4


class Field:
    """A world, steered in cells or in world coordinates. Its methods take and give cells."""

    def __init__(self, client, grid, changes=(), size=(16, 14), origin=(0, 0), frame=None):
        body = {"op": "world.create", "world": "w", "grid": grid, "origin": origin, "fill": 1}
        self.body = {**body, "width": size[0], "height": size[1], "changes": list(changes)}
        self.client, self.is_in_world = client, frame is not None
        self.scale, self.offset = frame or (1, (0, 0))
        client.ok({**self.body, "cell_size": self.scale, "offset": self.offset})
        self.unit = Unit(World(self.body, bytes([1] * math.prod(size))), "default")
        self.plane = Plane(Grid(grid), self.unit.open, self.unit.fenced)

    def written(self, agent):
        agent = dict(agent)
        for key in agent.keys() & {"at", "to"}:
            agent[key] = plus(self.offset, [number * self.scale for number in agent[key]])
        for key in agent.keys() & {"velocity", "wish"}:
            agent[key] = [number * self.scale for number in agent[key]]
        for key in agent.keys() & {"radius", "within", "max_speed"}:
            agent[key] *= self.scale
        return agent

    def steer(self, agents, **fields):
        job = {"op": "steer", "world": "w", "time_step": STEP, **fields}
        job["coordinates"] = "world" if self.is_in_world else "cells"
        results = self.client.ok({**job, "agents": list(map(self.written, agents))})["results"]
        for result in results:
            result["velocity"] = [number / self.scale for number in result["velocity"]]
        return results

    def step(self, agents):
        """Moves the agents, of which none may meet a wall, a fence or another. Gives statuses."""
        results = self.steer(agents)
        radii = [agent.get("radius", 0.25) for agent in agents]
        for agent, result, radius in zip(agents, results, radii):
            there = plus(agent["at"], [STEP * speed for speed in result["velocity"]])
            assert self.plane.clearance(agent["at"], there, radius) > radius - ROUNDING, agent
            agent.update(at=there, velocity=result["velocity"])
        for (a, r), (b, s) in itertools.combinations(zip(agents, radii), 2):
            assert math.dist(a["at"], b["at"]) > r + s - ROUNDING
        return [result["status"] for result in results]

    def walk(self, agents, steps=600):
        for _ in range(steps):
            statuses = self.step(agents)
            if set(statuses) == {"arrived"}:
                return
        pytest.fail(f"{statuses}: {agents}")


def simulate(client, seed, walls):
    """Blocked hexes, a building and fences, on each grid, with origins of both parities."""
    chance, grid = random.Random(seed), Grid(GRIDS[seed % 4])
    origin = chance.randint(-40, 40), chance.randint(-40, 40)
    size = chance.choice([(16, 14), (36, 10), (10, 36)])
    cells = list(World.rect(*origin, *size))
    blocked = chance.sample(cells, round(walls * len(cells)))
    edges = [(a, b) for a in chance.sample(cells, 4) for b in grid.around(a)[::2] if a != b]
    changes = [
        {"do": "paint", "cells": blocked, "terrain": 0},
        {"do": "area", "name": "hut", "rect": [*chance.choice(cells), 2, 2], "block": True},
        {"do": "fence", "name": "rail", "edges": edges},
    ]
    frame = chance.choice([(32, (100, -7.5)), (0.1, (3, 4))]) if seed // 4 % 2 else None
    return Field(client, grid.name, changes, size, origin, frame), chance


def spread_out(field, chance, cells, radii):
    """A point for each radius, in one of these cells, at which such a disc is clear."""
    found = []
    for radius in radii:
        for _ in range(1000):
            shift = chance.uniform(-0.3, 0.3), chance.uniform(-0.3, 0.3)
            at = plus(field.plane.centre(chance.choice(cells)), shift)
            is_apart = all(math.dist(at, b) > radius + r + 1 for b, r in zip(found, radii))
            if is_apart and field.plane.clearance(at, at, radius) == radius:
                found.append(at)
                break
    return found


def largest_region(unit):
    return sorted(max((unit.costs([cell]) for cell in sorted(unit.cost)[::29]), key=len))


@pytest.mark.parametrize("seed", SEEDS)
def test_an_agent_arrives_wherever_steps_lead(client, seed):
    field, chance = simulate(client, seed, walls=0.25)
    for radius in 0.1, 0.25, 0.28:
        ends = spread_out(field, chance, largest_region(field.unit), [radius] * 2)
        agent = {"at": ends[0], "to": ends[-1], "radius": radius}
        field.walk([agent])
        assert math.dist(agent["at"], agent["to"]) <= radius + ROUNDING


@pytest.mark.parametrize("seed", SEEDS)
def test_a_crowd_arrives(client, seed):
    field, chance = simulate(client, seed, walls=0.05)
    starts, ends = (spread_out(field, chance, largest_region(field.unit), [0.25] * 8) for _ in "ab")
    field.walk([{"at": at, "to": to} for at, to in zip(starts, ends)])


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_a_wide_agent_arrives_wherever_its_disc_has_a_path(client, seed):
    field, chance = simulate(client, seed, walls=0.04)
    arrivals = 0
    for radius in 0.3, 0.45, 0.7, 1.1:
        disc = {"do": "profile", "name": "default", "radius": radius}
        body = {**field.body, "changes": [*field.body["changes"], disc]}
        unit = FloorUnit(FloorWorld(body))
        if unit.cost:
            start = chance.choice(sorted(unit.cost))
            costs = unit.costs([start])
            at, to = (field.plane.centre(end[:2]) for end in (start, max(costs, key=costs.get)))
            field.walk([{"at": at, "to": to, "radius": radius}])
            arrivals += 1
    assert arrivals >= 2


@pytest.mark.parametrize("grid", GRIDS)
def test_an_agent_goes_round_one_in_a_door_or_is_told_of_it(client, grid):
    walls = [
        {"do": "paint", "cells": [[8, y] for y in range(14) if y not in (3, 10)], "terrain": 0}
    ]
    field = Field(client, grid, walls, origin=(1, 0))
    guards = [{"at": field.plane.centre((8, y)), "max_speed": 0, "radius": 0.4} for y in (3, 10)]
    agent = {"at": field.plane.centre((4, 3)), "to": field.plane.centre((12, 3))}
    result = field.steer([agent, *guards])[0]
    assert result["status"] == "stuck" and result["blocked_by"] in (1, 2)
    assert any(field.step([agent, guards[0]])[0] == "arrived" for _ in range(200)), agent


@pytest.mark.parametrize("grid", GRIDS)
def test_attackers_settle_round_a_target(client, grid):
    field = Field(client, grid, origin=(-1, -1))
    target = {"at": field.plane.centre((9, 6)), "max_speed": 0, "radius": 1}
    attack = {"to": target["at"], "within": 1.6, "hold": True, "radius": 0.4}
    agents = [{"at": field.plane.centre((x, y)), **attack} for x in (1, 3) for y in (2, 4, 6, 8)]
    assert any(field.step([*agents, target])[:8] == ["arrived"] * 8 for _ in range(200)), agents
    assert all(math.dist(agent["at"], target["at"]) <= 1.6 + ROUNDING for agent in agents)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_wish_takes_a_body_into_a_wall(client, seed):
    field, chance = simulate(client, seed, walls=0.1)
    radii = [1.1, 0.7, 0.5, 0.3, 0.2, 0.01, 0.001]
    agents = []
    for radius in radii:
        for at in spread_out(field, chance, sorted(field.unit.open), [radius]):
            if all(math.dist(at, other["at"]) > radius + other["radius"] for other in agents):
                agents.append({"at": at, "radius": radius, "max_speed": chance.choice([2, 30])})
    for _ in range(8):
        for agent in agents:
            agent["wish"] = chance.uniform(-30, 30), chance.uniform(-30, 30)
        for _ in range(8):
            assert set(field.step(agents)) == {"ok"}


@pytest.mark.parametrize("grid", GRIDS)
def test_a_wall_is_as_far_as_its_nearest_edge(client, grid):
    field = Field(client, grid, [{"do": "paint", "cells": [[8, 7]], "terrain": 0}], origin=(1, 1))
    middle = field.plane.centre((8, 7))
    for degrees in range(0, 360, 30):
        way = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        at = plus(middle, way)
        agent = {"at": at, "wish": [-9 * number for number in way], "max_speed": 9}
        speed = math.hypot(*field.steer([agent], wall_horizon=1)[0]["velocity"])
        assert speed == pytest.approx(field.plane.clearance(at, at, 1) - 0.25, abs=ROUNDING)


@pytest.mark.parametrize("grid", GRIDS)
def test_an_agent_leaves_a_wall_and_comes_back_into_the_world(client, grid):
    field = Field(client, grid, [{"do": "paint", "rect": [4, 4, 3, 3], "terrain": 0}])
    outside = "out_of_bounds"
    for cell, status in ((5, 5), "start_blocked"), ((-1, 3), outside), ((16, 14), outside):
        agent = {"at": field.plane.centre(cell), "to": field.plane.centre((11, 9))}
        assert field.steer([agent])[0]["status"] == status
        for _ in range(20):
            velocity = field.steer([agent])[0]["velocity"]
            agent["at"] = plus(agent["at"], [STEP * speed for speed in velocity])
        field.walk([agent])


@pytest.mark.parametrize("grid", GRIDS)
def test_a_centre_on_an_edge_of_a_wall_moves_off_it(client, grid):
    field = Field(client, grid, [{"do": "paint", "cells": [[8, 7]], "terrain": 0}], origin=(-3, 1))
    for near in set(field.plane.grid.around((8, 7))) - {(8, 7)}:
        for share in 0, 0.5:
            agent = {"at": between(*field.plane.edge((8, 7), near), share)}
            for _ in range(4):
                velocity = field.steer([agent])[0]["velocity"]
                agent["at"] = plus(agent["at"], [STEP * speed for speed in velocity])
            assert field.plane.clearance(agent["at"], agent["at"], 1) > 0.25 - ROUNDING


@pytest.mark.parametrize("zone", [{"area": "ford"}, {"rect": [6, 5, 3, 4]}], ids=str)
@pytest.mark.parametrize("grid", GRIDS)
def test_a_zone_fades_with_the_distance_to_its_hexes(client, grid, zone):
    ford = {"do": "area", "name": "ford", "rect": [6, 5, 3, 4], "penalty": 0}
    field, chance = Field(client, grid, [ford], origin=(1, -1)), random.Random(grid)
    plane, cells = field.plane, set(World.rect(*ford["rect"]))
    edges = [plane.edge(a, b) for a in cells for b in plane.grid.around(a) if b not in cells]
    points = [(chance.uniform(2, 12), chance.uniform(1, 11)) for _ in range(300)]
    results = field.steer(
        [{"at": at, "radius": 0.8} for at in points], zones=[{**zone, "radius_scale": 0.5}]
    )
    for at, result in zip(points, results):
        gap = min(distance_to_line(at, *edge) for edge in edges)
        share = 0 if plane.cell_under(at) in cells else min(1, gap / 3.2)
        assert result.get("radius", 0.8) == pytest.approx(0.4 + 0.4 * share, abs=ROUNDING), at


@pytest.mark.parametrize("radius", [0.25, 0.45, 0.8, 1.3])
@pytest.mark.parametrize("blocks", [False, True])
@pytest.mark.parametrize("grid", GRIDS[1:3])
def test_an_agent_goes_to_an_area(client, grid, blocks, radius):
    effect = {"block": True} if blocks else {"penalty": 0}
    field = Field(client, grid, [{"do": "area", "name": "camp", "rect": [9, 7, 3, 3], **effect}])
    agent = {"at": field.plane.centre((3, 3)), "to_area": "camp", "radius": radius}
    field.walk([agent])
    gap = min(math.dist(agent["at"], field.plane.centre(c)) for c in World.rect(9, 7, 3, 3))
    # It stops anywhere in a hex from which its disc overlaps one that touches the area.
    assert gap < (radius + 2.2 if blocks else radius + 0.6)


def assert_clear(floors, at, there):
    swept = floors.sweep(floors.place_at(at), at[:2], there[:2])
    assert swept, (at, there)
    assert there[2] in {swept[cell][2] for cell in floors.touching(there) if cell in swept}


def bridge(grid, radius):
    """Open ground, and a deck from x = 6 to 14 whose ends are ramps."""
    deck = set(World.rect(6, 4, 8, 6))
    sides = [(a, b) for a in sorted(deck) for b in Grid(grid).around(a) if b[0] in (5, 14)]
    changes = [
        {"do": "paint", "rect": [0, 0, 20, 14], "terrain": 1},
        {"do": "paint", "rect": [6, 4, 8, 6], "terrain": 1, "floor": 1},
        {"do": "ramp", "name": "ends", "edges": [[(*a, 1), (*b, 0)] for a, b in sides]},
        {"do": "profile", "name": "default", **({"radius": radius} if radius else {})},
    ]
    size = {"width": 20, "height": 14, "floors": 2, "origin": (-1, -1), "grid": grid}
    return {"op": "world.create", "world": "w", **size, "fill": 0, "changes": changes}


@pytest.mark.parametrize("radius", [None, 0.45, 1.1])
@pytest.mark.parametrize("grid", GRIDS)
def test_an_agent_goes_round_by_the_ramp_and_keeps_clear(client, grid, radius):
    client.ok(bridge(grid, radius))
    floors = FloorPlane(FloorUnit(FloorWorld(bridge(grid, radius))))
    floors.radius = (radius or 0.25) - 1e-3
    at = floors.point_of((10, 7, 0))
    for place in (10, 7, 1), (9, 2, 0):
        agent = {"at": at, "to": floors.point_of(place)}
        for _ in range(300):
            job = {"op": "steer", "world": "w", "agents": [agent], "time_step": STEP}
            result = client.ok(job)["results"][0]
            if result["status"] != "ok":
                break
            assert_clear(floors, at, result["next"])
            at = result["next"]
            agent.update(at=at, velocity=result["velocity"])
        assert result["status"] == "arrived" and at[2] == place[2], agent
        assert math.dist(at, agent["to"]) <= (radius or 0.25) + ROUNDING


@pytest.mark.parametrize("seed", SEEDS)
def test_no_wish_takes_a_body_into_the_end_of_a_ramp(client, seed):
    simulation = FloorSimulation(seed, GRIDS[seed % 4], size=(20, 20), body=("size", 1))
    body, data = simulation.create()
    client.ok(body, data)
    unit, chance = FloorUnit(FloorWorld(body, data), "unit"), random.Random(seed)
    floors = FloorPlane(unit)
    floors.radius = 0.25 - 1e-3
    by_ramps = [a for a in sorted(unit.steps) if any(b[2] != a[2] for b in unit.steps[a])]
    agents = [{"at": floors.point_of(cell)} for cell in by_ramps[:40]]
    if not agents:
        pytest.skip("no ramp can be walked")
    ghosts = [{"rect": [-999, -999, 2000, 2000], "floor": n, "avoid": False} for n in range(8)]
    for step in range(30):
        for agent in agents * (step % 3 == 0):
            agent["wish"] = chance.uniform(-2, 2), chance.uniform(-2, 2)
        job = {"op": "steer", "world": "w", "profile": "unit", "agents": agents, "zones": ghosts}
        for agent, result in zip(agents, client.ok({**job, "time_step": STEP})["results"]):
            assert_clear(floors, agent["at"], result["next"])
            agent["at"] = result["next"]


@pytest.mark.parametrize("grid", GRIDS)
def test_an_agent_follows_the_ground_in_three_dimensions(client, grid):
    body = {key: value for key, value in bridge(grid, None).items() if key != "fill"}
    cells, deck = list(World.rect(-1, -1, 20, 14)), set(World.rect(6, 4, 8, 6))
    # There is ground only under the high part of the deck, as under an arch.
    rise = {cell: min(cell[0] - 5, 14 - cell[0]) for cell in deck}
    heights = [0 if rise.get(cell, 3) >= 3 else math.nan for cell in cells]
    heights += [rise.get(cell, math.nan) for cell in cells]
    body["changes"] += [{"do": "paint", "rect": [x, 4, 2, 6], "terrain": 0} for x in (6, 12)]
    data = bytes(len(heights)) + struct.pack(f"<{len(heights)}f", *heights)
    client.ok({**body, "heights": True, "up": "z", "cell_size": 2}, data)
    x, y = (2 * number for number in Plane(Grid(grid), ()).centre((10, 7)))
    agent = {"at": [x, y, 0], "to": [x, y, 4]}
    for _ in range(300):
        job = {"op": "steer", "world": "w", "coordinates": "world", "time_step": STEP}
        (result,) = client.ok({**job, "agents": [agent]})["results"]
        if result["status"] != "ok":
            break
        assert abs(result["next"][2] - agent["at"][2]) < 1.5  # a stair, and a slope on it
        agent.update(at=result["next"], velocity=result["velocity"])
    assert result["status"] == "arrived" and math.dist(agent["at"], agent["to"]) < 0.7
