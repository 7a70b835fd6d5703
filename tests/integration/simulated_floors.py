"""Simulated worlds of several floors, whose ramps often lie on the borders and corners of tiles."""

import random

from floor_model import ramp_sides
from model import STEPS, World, plus
from simulated import GRIDS, Simulation

SIZES = [(40, 36), (66, 20), (100, 13), (18, 67), (35, 34), (9, 7), (67, 40)]
# Taken in turn, so that the first few seeds have every kind on squares and on hexes.
BODIES = [("size", 1), ("size", 1), ("size", 2), ("radius", 0.45), ("radius", 1.3), ("size", 1)]
BODIES += [("size", 1), ("size", 2), ("size", 3), ("radius", 0.25), ("size", 1), ("radius", 1)]
BODIES += [("radius", 0.6)]


class FloorSimulation(Simulation):
    """`create` gives a world with the profile `unit`, and `change` an edit of it.

    A world that `is_plain` has even ground and no fences. With one floor, requests name none."""

    def __init__(self, seed, grid=None, floors=None, size=None, is_plain=False, body=None):
        super().__init__(random.Random(seed), grid or GRIDS[seed % len(GRIDS)])
        self.width, self.height = size or SIZES[seed % len(SIZES)]
        self.floors = floors or self.random.choice([2, 2, 3, 3, 4, 6])
        self.seed, self.is_plain = seed, is_plain
        self.body = body or BODIES[seed % len(BODIES)]
        self.is_even |= is_plain
        count = min(self.floors, self.random.choice([2, 3, 3, 6]))
        self.used = self.random.sample(range(self.floors), count)  # the others start empty
        self.ramps = {}

    def spot(self):
        """A cell, free or not, and often beside a ramp."""
        if self.ramps and self.random.random() < 0.3:
            x, y, floor = self.random.choice(self._some_edges()[0])
            near = [at for at in self.grid.around((x, y), 3) if self.holds(at)]
            return (*self.random.choice(near or [self.cell()]), floor)
        return (*self.cell(), self.random.choice(self.used))

    def written(self, cell):
        return list(cell if self.floors > 1 else cell[:2])

    def on_floor(self, floor):
        return {"floor": floor} if self.floors > 1 else {}

    def _some_edges(self):
        edges = self.ramps[self.random.choice(sorted(self.ramps))]
        return edges[self.random.randrange(len(edges)) :]

    def _border(self, at, reach, is_upper, lower, upper):
        """The edges between positions that are upper and those that are not, within a box."""
        turn, flip = self.random.choice([1, -1]), self.random.choice([1, -1])
        box = {
            plus(at, (flip * u, v)[::turn]): is_upper(u, v)
            for u in range(-reach[0], reach[0] + 1)
            for v in range(-(reach[1] // 2), (reach[1] + 1) // 2)
        }
        pairs = ((a, b) for a in box if not box[a] for b in self.grid.around(a) if box.get(b))
        return [((*a, lower), (*b, upper)) for a, b in pairs]

    def ramp_edges(self, kind, lower, upper):
        random, at = self.random, self.cell()
        width, length = random.choice([1, 2, 3, 5, 8, 40]), random.randint(1, 9)
        if kind == "scattered":
            cells = [self.cell() for _ in range(12)]
            ends = [random.choice([b for b in self.grid.around(a) if b != a]) for a in cells]
            return [((*a, lower), (*b, upper)) for a, b in zip(cells, ends)]
        if kind == "spiral":
            flight = self._border(at, (1, 6), lambda u, v: u >= 0, 0, 0)
            turns = zip(self.used, self.used[1:])
            return [((*a[:2], f), (*b[:2], g)) for f, g in turns for a, b in flight]
        reach, is_upper = {
            "stairs": ((1, width), lambda u, v: u >= 0),
            "wide stairs": ((1, random.choice([9, 14])), lambda u, v: u >= 0),
            "bridge": ((length + 1, width), lambda u, v: 0 <= u < length),
            "corner": ((5, 11), lambda u, v: u >= 0 and v >= 0),
            "slanting": ((6, 12), lambda u, v: u + v * (1 + length % 2) >= 0),
            "terrace": ((7, 15), lambda u, v: u * u + v * v <= 4 * length),
        }[kind]
        return self._border(at, reach, is_upper, lower, upper)

    def ramp(self, name, kind=None, floors=None):
        """One that conflicts with no other, or None if that leaves it no edge."""
        kinds = ["stairs", "bridge", "corner", "slanting", "terrace", "spiral", "scattered"]
        floors = floors or self.random.sample(self.used, 2)
        others = (edges for other, edges in self.ramps.items() if other != name)
        taken, kept = dict(side for edges in others for side in ramp_sides(edges)), []
        for edge in self.ramp_edges(kind or self.random.choice(kinds), *floors):
            sides = dict(ramp_sides([edge]))
            if all(taken.get(side, floor) == floor for side, floor in sides.items()):
                taken.update(sides)
                kept.append(edge[:: self.random.choice([1, -1])])
        if not kept:
            return None
        self.ramps[name] = kept
        self.names.add(name)
        return {"do": "ramp", "name": name, "edges": kept}

    def conflicting_ramp(self):
        """A change that must be refused. It needs three floors."""
        edges = (edge for edges in self.ramps.values() for edge in edges)
        a, b = self.random.choice([edge for edge in edges if all(map(self.holds, edge))])
        floor = self.random.choice([f for f in range(self.floors) if f not in (a[2], b[2])])
        return {"do": "ramp", "name": "conflict", "edges": [(a, (*b[:2], floor))]}

    def fence(self):
        if self.is_plain:
            return self.area()
        opaque = self.random.random() < 0.5
        if not self.ramps or self.random.random() < 0.5:
            return {**super().fence(), "opaque": opaque}
        edges = self._some_edges()[: self.random.choice([1, 3, 50])]
        floor = self.random.choice([edges[0][0][2], edges[0][1][2], *self.used[:1]])
        edges = [(a[:2], b[:2]) for a, b in edges]
        return {"do": "fence", "edges": edges, "opaque": opaque, "floor": floor}

    def link(self):
        link = super().link()
        for end in ("from", "to"):
            link[end] = self.written((*link[end], self.random.choice(self.used)))
        return link

    def shape(self):
        if self.random.random() < 0.25:
            return super().shape()
        at, step = self.spot()[:2], self.random.choice(STEPS)
        rect = [*at, self.random.randint(1, 5), self.random.randint(1, 5)]
        return self.random.choice([{"rect": rect}, {"cells": [at, plus(at, step)]}])

    def profile(self, name):
        profile = super().profile(name)
        del profile["size"]
        profile.update([self.body])
        if self.seed % 6 in (0, 2) and not self.grid.is_hex:
            profile.update(diagonal="clear", charge="mean")
        if self.random.random() < 0.7:
            profile["costs"].pop("0", None)  # it would open every floor from end to end
        return profile

    def change(self):
        random = self.random
        if self.floors > 1 and random.random() < 0.2:
            if ramp := self.ramp(f"r{random.randrange(12)}"):
                return {**ramp, **self.audience()}
        if self.ramps and random.random() < 0.1:
            name = random.choice(sorted(self.ramps))
            return {"do": "switch", "name": name, "active": random.random() < 0.5}
        change = super().change()
        if change["do"] == "remove":
            self.ramps.pop(change["name"], None)
        if change["do"] in ("paint", "area", "fence"):
            floors = self.used if random.random() < 0.9 else range(self.floors)
            return {**self.on_floor(random.choice(floors)), **change}
        return change

    def _ground(self, floor):
        """All of a floor, or else landings at its ramps and wide corridors between those."""
        if floor == self.used[0] or self.random.random() < 0.4:
            return set(World.rect(*self.origin, self.width, self.height))
        ends = [c[:2] for edges in self.ramps.values() for e in edges for c in e if c[2] == floor]
        spine = set(ends)
        for (x, y), (u, v) in zip(ends, ends[1:]):
            spine.update(World.rect(min(x, u), y, abs(x - u) + 1, 1))
            spine.update(World.rect(u, min(y, v), 1, abs(y - v) + 1))
        return {near for at in spine for near in self.grid.around(at, 4)}

    def create(self):
        """The body and the data of a world.create."""
        random, ramps = self.random, []
        for index, floors in enumerate(zip(self.used, self.used[1:])):
            ramps += [self.ramp(f"s{index}", "wide stairs", floors), self.ramp(f"t{index}")]
            ramps += [self.ramp(f"u{index}", floors=floors)]
        costs = [1] if self.is_even else random.choice([[1], [1, 1, 1, 2, 3, 9]])
        data = bytearray()
        for floor in range(self.floors):
            ground = self._ground(floor) if floor in self.used else ()
            walls = random.choice([0, 0, 0.005, 0.01, 0.03, 0.15 * (random.random() < 0.4)])
            data.extend(
                random.choice(costs) if at in ground and random.random() >= walls else 0
                for at in World.rect(*self.origin, self.width, self.height)
            )
        body = {"op": "world.create", "world": "w", "replace": True, "grid": self.grid.name}
        body.update(width=self.width, height=self.height, origin=self.origin)
        body.update({"floors": self.floors} if self.floors > 1 else {})
        count = min(random.choice([0, 6, 16]), self.width * self.height // 20)
        changes = [self.change() for _ in range(count)]
        body["changes"] = [self.profile("unit"), *filter(None, ramps), *changes]
        return body, bytes(data)
