"""A simulated world with every feature that paths heed, and random questions about it."""

import functools
import math
import random

from model import World, plus
from plane_model import LINE_SPACING, Plane
from simulated import GRIDS, Simulation
from tactics_model import Tactician

FRAMES = [(1, (0, 0)), (32, (100, -64)), (0.3, (-7.1, 2.05)), (1 / 3, (0, 0))]


class Mixture(Simulation):
    def __init__(self, seed):
        super().__init__(random.Random(seed), GRIDS[seed % len(GRIDS)])
        self.width, self.height = self.random.choice([(20, 14), (40, 33), (70, 20)])
        self.is_plain = seed % 8 == 2  # it has any-angle paths
        self.is_even |= self.is_plain

    def area(self):
        area = super().area()
        if area.get("block") and not self.is_even and self.random.random() < 0.6:
            area["breach_cost"] = self.random.choice([0, 2, 30])
        return area

    def fence(self):
        return {**super().fence(), "opaque": self.random.random() < 0.5}

    def profile(self, name):
        choice, profile = self.random.choice, super().profile(name)
        profile.update(wall_margin=choice([0, 0, 2]), breach=choice([False, True]))
        if radius := choice([None] * 5 + [0.2, 0.45, 0.6, 1, 1.3]):
            del profile["size"]
            profile["radius"] = radius
        return profile

    def create(self):
        body, data = super().create()
        profile, *changes = body["changes"][: self.random.choice([5, 10, 20])]
        if self.is_plain:
            changes = [change for change in changes if change["do"] in ("paint", "area", "link")]
        for name, effect in [("hall", {"block": True}), ("camp", {"penalty": 0})]:
            rect = [*self.cell(), self.random.randint(1, 5), self.random.randint(1, 5)]
            changes.append({"do": "area", "name": name, "rect": rect, **effect})
        return {**body, "changes": [profile, *changes]}, data


class Scene:
    """Takes and gives the unit's centre in the plane, whichever coordinates its jobs are in."""

    def __init__(self, client, seed):
        self.client, self.mixture = client, Mixture(seed)
        self.random = random = self.mixture.random
        body, data = self.mixture.create()
        self.rules = body["changes"][0]
        self.world = World(body, data)
        self.world.profiles["point"] = {**self.rules, "size": 1}
        self.point = Tactician(self.world, "point")
        self.grid = self.world.grid
        self.plane = Plane(self.grid, self.point.open, self.point.fenced)
        self.free = sorted(self.point.open) or self.world.cells
        self.size = self.rules.get("size") or math.ceil(2 * self.rules["radius"])
        widest = LINE_SPACING * (self.size - 2 / 3) if self.grid.is_hex else self.size / 2
        self.radius = self.rules.get("radius", widest)
        self.inset = 0 if self.grid.is_hex else (self.size - 1) / 2
        self.passes_pinches = self.rules.get("diagonal") == "always" and "size" in self.rules
        cell_size, offset = random.choice(FRAMES)
        self.in_world = random.random() < 0.7
        self.scale = cell_size if self.in_world else 1
        self.offset = offset if self.in_world else (-self.inset, -self.inset)
        self.version = client.ok({**body, "cell_size": cell_size, "offset": offset}, data)[
            "version"
        ]
        if not self.mixture.is_even and random.random() < 0.4:
            rect = [*self.mixture.cell(), 12, 9]
            layer = {"do": "area", "name": "threat", "rect": rect, "penalty": "data"}
            edit = {"op": "world.edit", "world": "w", "changes": [layer]}
            self.version = client.ok(edit, bytes(random.choices([0, 1, 9], k=108)))["version"]

    @functools.lru_cache(8)
    def without(self, cells):
        return Plane(self.grid, self.point.open - cells, self.point.fenced)

    def job(self, op, **fields):
        coordinates = "world" if self.in_world else "cells"
        common = {"world": "w", "profile": "unit", "coordinates": coordinates}
        return self.client.ok({"op": op, **common, **fields})

    def ask(self, op, queries, **fields):
        return self.job(op, queries=queries, **fields)["results"]

    def in_plane(self, point):
        return tuple((n - offset) / self.scale for n, offset in zip(point, self.offset))

    def centre(self, position):
        """Of a unit at a position of a request."""
        if self.in_world:
            return self.in_plane(position)
        return plus(self.plane.centre(position), (self.inset,) * 2)

    def position_of(self, cell, shift=(0, 0)):
        point = plus(self.plane.centre(cell), shift)
        return [o + n * self.scale for n, o in zip(point, self.offset)] if self.in_world else cell

    def position(self, near=None):
        random = self.random
        cell = random.choice(self.free if random.random() < 0.9 else self.world.cells)
        if near and random.random() < 0.4:
            around = self.grid.around(self.plane.cell_under(self.centre(near)), 3)
            cell = random.choice([c for c in around if c in self.world.terrain] or [cell])
        reach = 0.35 if self.grid.is_hex else 0.5
        spots = [random.uniform(-reach, reach) for _ in range(6)] + [-reach, 0]
        return self.position_of(cell, random.choices(spots, k=2))

    def query(self):
        random, start = self.random, self.position()
        several = [self.position(start) for _ in range(random.randint(2, 4))]
        query = random.choice(
            [
                {"to": several[0]},
                {"to": several[0]},
                {"to_any": several},
                {
                    "to_any": several,
                    "bias": [random.choice([0, 1, 9]) * self.scale for _ in several],
                },
                {"to_area": random.choice(["hall", "camp"])},
                {"away_from": several, "distance": random.choice([1, 3.5, 8]) * self.scale},
            ]
        )
        if "distance" not in query and random.random() < 0.4:
            query["within"] = random.choice([0, 0.3, 1, 2.5, 7]) * self.scale
            query["sight"] = random.random() < 0.4
        return {"from": start, **query}

    def options(self):
        random = self.random
        options = {
            name: True for name in ("partial", "escape", "one_turn") if random.random() < 0.3
        }
        if random.random() < 0.2:
            options["turn_cost"] = 2 * self.scale
        if random.random() < 0.2:
            options["variation"] = 7
        return options

    def styles(self, options):
        outputs = ["smooth", "cells", "waypoints", "cost"]
        styles = [{"mode": m, "output": output} for m in ("fast", "exact") for output in outputs]
        styles.append({"output": "smooth", "turn_radius": 2 * self.scale})
        if self.mixture.is_plain and not {"one_turn", "turn_cost"} & options.keys():
            styles += [{"mode": "any_angle", "turn_radius": r * self.scale} for r in (0, 2)]
        return [{**options, **style} for style in styles]

    def points(self, result, style):
        convert = self.in_plane if is_in_plane(style) else self.centre
        return [convert(point) for point in result["path"]]

    def check(self, results, style, **fields):
        fields.update(one_turn=style.get("one_turn", False))
        if style.get("mode") == "any_angle":
            fields.update(mode="any_angle")
        return self.ask("check", [{"path": result["path"]} for result in results], **fields)


def is_in_plane(style):
    return style.get("output") == "smooth" or style.get("mode") == "any_angle"
