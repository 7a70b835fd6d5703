"""Simulated worlds with every feature mixed, often on the borders and corners of tiles."""

from model import STEPS, Grid, plus

GRIDS = ["square", "odd-r", "square", "even-r", "square", "odd-q", "square", "even-q"]
TAGS = ["red", "re", "blue"]


class Simulation:
    def __init__(self, random, grid):
        self.random, self.grid = random, Grid(grid)
        self.width, self.height = random.choice([(130, 66), (65, 129), (97, 97), (40, 33)])
        self.origin = random.choice([(0, 0), (random.randint(-99, 99), random.randint(-99, 99))])
        self.names = set()
        self.is_even = random.random() < 0.4  # every free cell costs the same
        self.has_links = random.random() < 0.5

    def cell(self, margin=0):
        def coordinate(side):
            near_border = 32 * self.random.randint(0, side // 32) + self.random.randint(-1, 1)
            if 0 <= near_border < side and self.random.random() < 0.35:
                return near_border
            return self.random.randint(-margin, side - 1 + margin)

        return plus(self.origin, (coordinate(self.width), coordinate(self.height)))

    def shape(self):
        random, at = self.random, self.cell(margin=2)
        length = random.choice([9, 40, 200])
        return random.choice(
            [
                {"rect": [*at, random.randint(1, 12), random.randint(1, 12)]},
                {"rect": [at[0] - length // 2, at[1], length, random.randint(1, 2)]},
                {"rect": [at[0], at[1] - length // 2, random.randint(1, 2), length]},
                {"circle": [*at, random.choice([1, 2.5, 7])]},
                {"cells": [plus(at, (i, i)) for i in range(length)]},
            ]
        )

    def audience(self):
        fields = [key for key in ("only", "except") if self.random.random() < 0.2]
        return {key: self.random.sample(TAGS, self.random.randint(1, 2)) for key in fields}

    def area(self):
        effects = [{"block": True}, {"block": True, "gate": True}, {"cost": 1}, {"stop": True}]
        if not self.is_even:
            penalty = self.random.choice([3, 40, 40, 6000])
            effects += [{"cost": 4}, {"penalty": penalty}, {"penalty": 2, "stop": True}]
        return {"do": "area", **self.shape(), **self.random.choice(effects)}

    def fence(self):
        at, step = self.cell(), self.random.choice(STEPS[:3:2])
        length = self.random.choice([1, 4, 30, 140])
        inside = {plus(at, (step[0] * i, step[1] * i)) for i in range(-length // 2, length // 2)}
        pairs = ((cell, near) for cell in sorted(inside) for near in self.grid.around(cell))
        return {"do": "fence", "edges": [(a, b) for a, b in pairs if b[step[0]] > a[step[0]]]}

    def link(self):
        start = self.cell()
        near = [c for c in self.grid.around(start, 3) if self.holds(c)]
        end = self.random.choice([self.cell(), self.cell(), self.random.choice(near)])
        cost = self.random.choice([0, 0.3, 1, 3, 50])
        both_ways = self.random.random() < 0.4
        return {"do": "link", "from": start, "to": end, "cost": cost, "both_ways": both_ways}

    def holds(self, cell):
        return (
            0 <= cell[0] - self.origin[0] < self.width
            and 0 <= cell[1] - self.origin[1] < self.height
        )

    def profile(self, name):
        random = self.random
        profile = {"do": "profile", "name": name, "size": random.choice([1, 1, 1, 2, 3])}
        profile["tags"] = random.sample(TAGS, random.randint(0, 2))
        profile["costs"] = random.choice([{}, {"3": 0}, {"0": 1 if self.is_even else 300, "9": 1}])
        if not self.grid.is_hex:
            profile["diagonal"] = random.choice(["clear", "corner", "always", "never"])
        if profile.get("diagonal", "never") == "never":
            profile["charge"] = random.choice(["mean", "enter"])
        return profile

    def change(self):
        random = self.random
        kind = random.choice(["paint", "area", "area", "fence", "link", "switch", "remove"])
        if kind in ("switch", "remove") and self.names:
            name = random.choice(sorted(self.names))
            if kind == "switch":
                return {"do": kind, "name": name, "active": random.random() < 0.3}
            self.names.remove(name)
            return {"do": kind, "name": name}
        if kind == "paint":
            terrain = random.choice([0, 1] if self.is_even else [0, 1, 3, 9])
            return {"do": kind, **self.shape(), "terrain": terrain}
        name = f"f{random.randrange(60)}"
        self.names.add(name)
        makers = {"fence": self.fence, "link": self.link if self.has_links else self.area}
        return {**makers.get(kind, self.area)(), **self.audience(), "name": name}

    def create(self):
        """The body and the data of a world.create."""
        walls = self.random.choice([0, 0.01, 0.04, 0.3])
        costs = [1] if self.is_even else self.random.choice([[1], [1, 1, 1, 2, 3, 9]])
        count = self.width * self.height
        data = bytes(
            self.random.choice(costs) * (self.random.random() >= walls) for _ in range(count)
        )
        body = {"op": "world.create", "world": "w", "replace": True, "grid": self.grid.name}
        body.update(width=self.width, height=self.height, origin=self.origin)
        body["changes"] = [self.profile("unit"), *(self.change() for _ in range(45))]
        return body, data
