"""A world's walls and fences as line segments in the plane, and a disc among them."""

import collections
import math

from model import distance_between_lines, distance_to_line

LINE_SPACING = math.sqrt(3) / 2
BUCKET = 2


def between(a, b, share):
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share


class Plane:
    def __init__(self, grid, free, fenced=frozenset()):
        self.grid, self.free = grid, free
        self.buckets = collections.defaultdict(list)
        for cell in free:
            for near in grid.around(cell):
                if near not in free or (cell, near) in fenced:
                    edge = self.edge(cell, near)
                    x, y = between(*edge, 0.5)
                    self.buckets[x // BUCKET, y // BUCKET].append(edge)

    def edge(self, cell, near):
        half = LINE_SPACING / 3 if self.grid.is_hex else 0.5
        a, b = self.centre(cell), self.centre(near)
        x, y = between(a, b, 0.5)
        dx, dy = (a[1] - b[1]) * half, (b[0] - a[0]) * half
        return (x + dx, y + dy), (x - dx, y - dy)

    def centre(self, cell):
        if not self.grid.is_hex:
            return cell[0] + 0.5, cell[1] + 0.5
        q, r = self.grid.axial(cell)
        if self.grid.name.endswith("-r"):
            return q + r / 2, r * LINE_SPACING
        return q * LINE_SPACING, r + q / 2

    def cell_under(self, point):
        x, y = point
        if not self.grid.is_hex:
            return math.floor(x), math.floor(y)
        x, y = (x, y / LINE_SPACING) if self.grid.name.endswith("-r") else (x / LINE_SPACING, y)
        near = [(round(x) + i, round(y) + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
        return min(near, key=lambda cell: math.dist(self.centre(cell), point))

    def edges_near(self, a, b, radius):
        pieces = math.ceil(math.dist(a, b)) or 1
        reach, keys = radius + 1, set()
        for i in range(pieces + 1):
            x, y = between(a, b, i / pieces)
            for column in range(int((x - reach) // BUCKET), int((x + reach) // BUCKET) + 1):
                for row in range(int((y - reach) // BUCKET), int((y + reach) // BUCKET) + 1):
                    keys.add((column, row))
        edges = (edge for key in keys for edge in self.buckets.get(key, ()))
        return [edge for edge in edges if distance_to_line(edge[0], a, b) < reach]

    def clearance(self, a, b, radius):
        """The least distance from a line to a wall or fence, up to `radius`."""
        if self.cell_under(between(a, b, 0.5)) not in self.free:
            return 0
        near = self.edges_near(a, b, radius)
        return min([radius] + [distance_between_lines(a, b, *edge) for edge in near])

    def crosses_edge(self, a, b):
        """Whether a line, less a hair at each end, passes through an edge away from its ends."""
        hair = min(0.5, 1e-4 / (math.dist(a, b) or 1))
        a, b = between(a, b, hair), between(a, b, 1 - hair)
        return any(
            distance_between_lines(a, b, between(c, d, 0.01), between(c, d, 0.99)) == 0
            and min(distance_to_line(c, a, b), distance_to_line(d, a, b)) > 1e-4
            and min(distance_to_line(a, c, d), distance_to_line(b, c, d)) > 1e-6
            for c, d in self.edges_near(a, b, 0)
        )

    def backed_out(self, points, radius, limit):
        """The rest of a path, from where the disc is first clear. Until then it goes no deeper."""
        points, walked = list(points), 0
        deepest = self.clearance(points[0], points[0], radius)
        while deepest < radius - 1e-4 and len(points) > 1 and walked < limit:
            step = min(1, 0.25 / math.dist(points[0], points[1]))
            there = between(points[0], points[1], step)
            if self.clearance(points[0], there, radius) < deepest - 1e-4:
                break
            assert not self.crosses_edge(points[0], there)
            walked += math.dist(points[0], there)
            deepest = self.clearance(there, there, radius)
            points[: 1 + (step == 1)] = [there]
        return points

    def overlaps(self, points, radius, limit, skip=lambda a, b: False):
        """The legs on which the disc is in a wall, other than in backing out of the path's ends."""
        points = self.backed_out(self.backed_out(points, radius, limit)[::-1], radius, limit)[::-1]
        legs = [leg for leg in zip(points, points[1:]) if not skip(*leg)]
        if sum(math.dist(*leg) for leg in legs) <= 0.5:  # between two ends that overlap
            radius = min(self.clearance(end, end, radius) for end in (points[0], points[-1]))
        return [leg for leg in legs if self.clearance(*leg, radius) < radius - 1e-4]

    def line_cost(self, costs, a, b, samples=400):
        pieces = math.ceil(samples * math.dist(a, b)) or 1
        cells = (self.cell_under(between(a, b, (i + 0.5) / pieces)) for i in range(pieces))
        return sum(costs[cell] for cell in cells) * math.dist(a, b) / pieces
