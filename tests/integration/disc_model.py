"""A profile with a radius, by plain geometry: the disc against every edge of a wall or a fence."""

import functools
import math

from model import Unit, World, distance_between_lines, plus

TOUCHING = 1e-9


class DiscShape:
    def __init__(self, grid, radius):
        self.grid, self.radius = grid, radius
        self.inset = 0 if grid.is_hex else (math.ceil(2 * radius) - 1) / 2

    def centre(self, cell):
        """Of a cell, in the plane."""
        if not self.grid.is_hex:
            return cell[0] + 0.5, cell[1] + 0.5
        q, r = self.grid.axial(cell)
        height = math.sqrt(3) / 2
        return (q + r / 2, r * height) if self.grid.name[-1] == "r" else (q * height, r + q / 2)

    def edge(self, a, b):
        (x, y), (u, v) = self.centre(a), self.centre(b)
        half = 0.5 / math.sqrt(3) if self.grid.is_hex else 0.5
        return [((x + u) / 2 + s * (v - y), (y + v) / 2 + s * (x - u)) for s in (half, -half)]

    @functools.lru_cache(None)
    def overlaps(self, parity, step, bend):
        """The edges under the disc as it steps from a place, as pairs of offsets from there."""
        ends = [plus(self.centre(c), (self.inset,) * 2) for c in (parity, plus(parity, step))]
        if bend is not None:
            ends.insert(1, self.edge(parity, plus(parity, step))[bend])
        reach = math.ceil(2 * self.radius) + 2
        back = (-parity[0], -parity[1])
        return [
            (plus(a, back), plus(b, back))
            for a in World.rect(-reach, -reach, 2 * reach + 2, 2 * reach + 2)
            for b in self.grid.around(a)
            for leg in zip(ends, ends[1:])
            if a < b and distance_between_lines(*leg, *self.edge(a, b)) < self.radius - TOUCHING
        ]


class Disc(DiscShape, Unit):
    def __init__(self, world, profile, gates_shut=False):
        DiscShape.__init__(self, world.grid, world.profiles[profile]["radius"])
        Unit.__init__(self, world, profile, gates_shut)

    def _edges_under(self, cell, step=(0, 0), bend=None):
        edges = self.overlaps((cell[0] % 2, cell[1] % 2), step, bend)
        return [(plus(cell, a), plus(cell, b)) for a, b in edges]

    @functools.lru_cache(None)
    def _covered(self, parity):
        return {c for edge in self.overlaps(parity, (0, 0), None) for c in edge} or {(0, 0)}

    def covers(self, cell):
        return [plus(cell, offset) for offset in self._covered((cell[0] % 2, cell[1] % 2))]

    def _straddles(self, cell):
        return not self.by_fence.isdisjoint(self.covers(cell)) and any(
            edge in self.fenced for edge in self._edges_under(cell)
        )

    def _may_step(self, cell, there):
        step = there[0] - cell[0], there[1] - cell[1]
        return any(
            all(
                a in self.open and b in self.open and (a, b) not in self.fenced
                for a, b in self._edges_under(cell, step, bend)
            )
            for bend in ([None, 0, 1] if self.grid.is_hex else [None])
        )

    def _may_cut(self, cell, there):
        sides = sum(side in self.cost for side in [(cell[0], there[1]), (there[0], cell[1])])
        return self.rules.get("diagonal") != "never" and sides != 1

    def _steps_from(self, cell):
        return (step for step in super()._steps_from(cell) if self._may_step(cell, step[0]))

    def places_within(self, goal, radius):
        parts = set(self.grid.disc(goal, radius))
        near = World.rect(*plus(goal, (-25, -25)), 51, 51)
        return {c for c in near if c in self.cost and not parts.isdisjoint(self.covers(c))}

    def has_room_along(self, a, b):
        """For the disc's centre. Cells lie within 1.2 times the plane's numbers, and one more."""
        pieces, reach = math.ceil(math.dist(a, b)) or 1, math.ceil(self.radius / 0.85) + 2
        scale = [1, 1]
        if self.grid.is_hex:
            scale[self.grid.name[-1] == "r"] = math.sqrt(3) / 2
        cells = set()
        for i in range(pieces + 1):
            x, y = (round((p + (q - p) * i / pieces) / s) for p, q, s in zip(a, b, scale))
            cells.update(World.rect(x - reach, y - reach, 2 * reach + 1, 2 * reach + 1))
        return all(
            distance_between_lines(a, b, *self.edge(cell, near)) > self.radius - 1e-4
            for cell in cells & self.open
            for near in self.grid.around(cell)
            if near not in self.open or (cell, near) in self.fenced
        )

    def check_clearance(self, result):
        links = {link["at"] for link in result.get("links", [])}
        points = [plus(point, (self.inset,) * 2) for point in result["path"]]
        for index, leg in enumerate(zip(points, points[1:])):
            assert index in links or self.has_room_along(*leg), leg
