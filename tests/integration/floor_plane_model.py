"""Smooth and any-angle paths over floors, in cell coordinates, against floor_model.py."""

import math

from floor_model import as_cell
from model import distance_between_lines, plus
from plane_model import LINE_SPACING, Plane, between

HAIR = 1e-4  # replies have five decimals


class FloorPlane:
    def __init__(self, unit):
        self.unit, self.grid, self.plane = unit, unit.grid, Plane(unit.grid, ())
        size, disc = unit.body.size, unit.body.disc
        widest = LINE_SPACING * (size - 2 / 3) if self.grid.is_hex else size / 2
        self.radius = disc.radius if disc else widest
        self.inset = disc.inset if disc else 0 if self.grid.is_hex else (size - 1) / 2

    def point_of(self, place):
        return (*self.plane.centre(place[:2]), place[2])

    def place_at(self, point):
        return (*self.plane.cell_under(point[:2]), point[2])

    def centre(self, point):
        """Of the unit, at a point of a path."""
        return plus(point, (self.inset,) * 2)

    def touching(self, point):
        """The positions that hold a point or have it on their border."""
        shifts = [(x, y) for x in (-HAIR, HAIR) for y in (-HAIR, HAIR)]
        return {self.plane.cell_under(plus(point, shift)) for shift in shifts}

    def sweep(self, cell, a, b):
        """The cells, by position, that the disc overlaps as its centre goes from a to b. It starts
        over `cell`. None if it meets a wall, a fence, a closed side or the end of a ramp's line."""

        def faced_from(at):
            sides = ((to, self.plane.edge(at, to)) for to in self.grid.around(at) if to != at)
            return [to for to, e in sides if distance_between_lines(a, b, *e) < self.radius - HAIR]

        found = self.unit.sides.spread(cell, faced_from)
        return found if found and self.unit.open.issuperset(found.values()) else None

    def _cell_under_unit(self, place):
        position = self.plane.cell_under(self.centre(self.point_of(place)))
        return next(cell for cell in self.unit.covers(place) if cell[:2] == position)

    def _floors_at(self, swept, point):
        """Those that a path may name there: under the unit's anchor, or under its centre."""
        positions = self.touching(plus(point, self.unit.body.anchor))
        return {swept[at][2] for at in positions | self.touching(self.centre(point)) if at in swept}

    def _is_pinch(self, a, b):
        """Whether a leg is one diagonal step between two walls that touch."""
        start, end = self.place_at(a), self.place_at(b)
        sides = (start[0], end[1]), (end[0], start[1])
        return (
            self.unit.rules.get("diagonal") == "always"
            and not self.unit.body.disc
            and (a, b) == (self.point_of(start), self.point_of(end))
            and end in self.unit.steps.get(start, ())
            and all(at not in (start[:2], end[:2]) for at in sides)
            and all(self.unit.neighbour(start, at) not in self.unit.cost for at in sides)
        )

    def walks(self, result):
        """A result's points, split at its links, and the cost of those."""
        points, cost = [as_cell(point) for point in result["path"]], 0
        cuts = [link["at"] + 1 for link in result.get("links", [])]
        for link, cut in zip(result.get("links", []), cuts):
            cost += self.unit.links[(link["name"], *map(self.place_at, points[cut - 1 : cut + 1]))]
        return [points[a:b] for a, b in zip([0, *cuts], [*cuts, None])], cost

    def check_disc(self, points):
        """The disc has room on every leg, and is on the floor of the last point that it passed.

        With `always`, the step between two walls that touch is let through."""
        points = list(points)
        for i in reversed(range(1, len(points) - 1)):  # such a step may change floor half way
            a, corner, b = points[i - 1 : i + 2]
            if a[2] != corner[2] == b[2] and self._is_pinch(a, b):
                assert math.dist(corner[:2], between(a, b, 0.5)) < HAIR
                del points[i]
        cell = self._cell_under_unit(self.place_at(points[0]))
        for a, b in zip(points, points[1:]):
            swept = self.sweep(cell, self.centre(a), self.centre(b))
            if not swept:
                assert self._is_pinch(a, b), f"no room from {a} to {b}"
                cell = self._cell_under_unit(self.place_at(b))
                continue
            count = math.ceil(4 * math.dist(a[:2], b[:2]))
            for point in (between(a, b, (i + 0.5) / count) for i in range(count)):
                assert a[2] in self._floors_at(swept, point), f"off its floor from {a} to {b}"
            assert b[2] in self._floors_at(swept, b), f"{b} is on the wrong floor"
            cell = swept[self.plane.cell_under(self.centre(b))]
        assert cell == self._cell_under_unit(self.place_at(points[-1]))

    def _around(self, places, point):
        """The places that touch a point, and that steps among those lead to from `places`."""
        positions = self.touching(point)
        found = [place for place in places if place[:2] in positions]
        for place in found:
            found += [p for p in self.unit.steps[place] if p[:2] in positions and p not in found]
        return found

    def follow_point(self, points):
        """The cost of a point's way over the unit's places, on squares. It may touch walls."""
        places, cost = [self.place_at(points[0])], 0
        for a, b in zip(points, points[1:]):
            shares = {0, 1}
            for one, other in zip(a[:2], b[:2]):
                borders = range(math.floor(min(one, other)) + 1, math.ceil(max(one, other)))
                shares.update((border - one) / (other - one) for border in borders)
            for s, t in zip(sorted(shares), sorted(shares)[1:]):
                places = self._around(places, between(a, b, s))
                places = self._around(places, between(a, b, (s + t) / 2))
                assert a[2] in {place[2] for place in places}, f"no way from {a} to {b}"
                cost += min(map(self.unit.cost.get, places)) * (t - s) * math.dist(a[:2], b[:2])
            places = self._around(places, b)
            assert b[2] in {place[2] for place in places}, f"{b} is on the wrong floor"
        return cost
