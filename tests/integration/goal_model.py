"""The rules of areas as goals, of sight and of bias, written out plainly on top of model.py."""

import functools
import heapq
import itertools
import math

from model import STEPS, Unit, plus


@functools.lru_cache(None)
def cells_entered(is_hex, q, r):
    """By the line from the origin to an axial offset, in order. Each cell is a set of strips."""
    normals = [(1, -1), (1, 2), (2, 1)] if is_hex else [(2, 0), (0, 2)]
    entered = []
    spans = (range(min(0, n) - 1, max(0, n) + 2) for n in (q, r))
    for centre in itertools.product(*spans):
        first, last = 0, 1
        for x, y in normals:
            speed, middle = x * q + y * r, x * centre[0] + y * centre[1]
            if speed:
                ends = sorted((middle + side) / speed for side in (-1, 1))
                first, last = max(first, ends[0]), min(last, ends[1])
            elif abs(middle) >= 1:
                last = -1
        if first < last:
            entered.append((first, centre))
    return [centre for _, centre in sorted(entered)]


class Seeker(Unit):
    def __init__(self, world, profile):
        super().__init__(world, profile)
        self.at_axial = {self.grid.axial(cell): cell for cell in world.cells}
        edges = (
            e for fence in self._acting("fence") if fence.get("opaque") for e in fence["edges"]
        )
        self.opaque = {(tuple(a), tuple(b)) for edge in edges for a, b in (edge, edge[::-1])}

    def touching(self, cell):
        near = self.grid.around(cell) if self.grid.is_hex else [plus(cell, step) for step in STEPS]
        return [there for there in near if there != cell]

    def sees(self, start, goal, own=()):
        """Whether the line is clear, if the cells of `own` do not block."""
        origin = self.grid.axial(start)
        offsets = cells_entered(self.grid.is_hex, *self.grid.offset(start, goal))
        cells = [self.at_axial.get(plus(origin, offset)) for offset in offsets]
        if not all(cell in self.open or cell in own for cell in cells):
            return False
        for a, b in zip(cells, cells[1:]):
            ways = [[a, b]]
            if self.grid.distance(a, b) > 1:
                sides = set(self.grid.around(a)) & set(self.grid.around(b))
                ways = [[a, side, b] for side in sides if side in self.open or side in own]
            if not any(self.opaque.isdisjoint(zip(way, way[1:])) for way in ways):
                return False
        return True

    def beside(self, cell):
        """The cells that touch a blocked one, and are not fenced off from it."""
        for there in self.touching(cell):
            if self.grid.distance(cell, there) == 1:
                if (cell, there) not in self.fenced:
                    yield there
            elif self.rules.get("diagonal") != "never":
                sides = (cell[0], there[1]), (there[0], cell[1])
                if not self._has_fence_in([cell, there, *sides]) and self.open & set(sides):
                    yield there

    def covering(self, cells):
        """The free places at which the unit has one of these cells."""
        if self.grid.is_hex:
            places = {place for cell in cells for place in self.covers(cell)}
        else:
            back = (1 - self.size, 1 - self.size)
            places = {place for cell in cells for place in self.covers(plus(cell, back))}
        return places & self.cost.keys()

    def in_range(self, own, query):
        if not query.get("sight"):
            return {c for goal in own for c in self.grid.disc(goal, query["within"])}
        rim = [cell for cell in own if not own.issuperset(self.touching(cell))]
        seen = set(own)
        for goal in rim:
            near = self.open.intersection(self.grid.disc(goal, query["within"])) - seen
            seen.update(cell for cell in near if self.sees(cell, goal, own))
        return seen

    def goal_cells(self, query):
        """For each of a query's goals, its own cells."""
        if "to_area" in query:
            return [self.world.shape(self.world.features[query["to_area"]])]
        return [{tuple(goal)} for goal in query.get("to_any") or [query["to"]]]

    def places(self, query):
        """For each of a query's goals, the free places at which it is met."""
        area = self.world.features.get(query.get("to_area"))
        for own in self.goal_cells(query):
            if query.get("within", -1) >= (1 if area else 0):
                yield self.covering(self.in_range(own, query))
            elif not area:
                yield own & self.cost.keys()
            elif area.get("block") and self.acts(area):
                yield self.covering({there for cell in own for there in self.beside(cell)})
            else:
                yield self.covering(own)

    def totals(self, bias):
        """From each cell that can reach one of these, the least of its cost and that one's bias."""
        found, waiting = {}, sorted((value, cell) for cell, value in bias.items())
        while waiting:
            cost, cell = heapq.heappop(waiting)
            if cell not in found:
                found[cell] = cost
                for there, toll in self.edges_into[cell].items():
                    if there not in found:
                        heapq.heappush(waiting, (cost + toll, there))
        return found

    def total_with_turns(self, start, bias, rest, turn_cost):
        best, settled, waiting = math.inf, set(), [(rest[start], 0, start, ())]
        while waiting and waiting[0][0] < best:
            _, cost, cell, before = heapq.heappop(waiting)
            if (cell, before) in settled:
                continue
            settled.add((cell, before))
            best = min(best, cost + bias.get(cell, math.inf))
            ways = [(b, toll, ()) for (_, a, b), toll in self.links.items() if a == cell]
            for there, toll in self.steps[cell].items():
                turning = turn_cost * self.turns(before, cell, there) if before else 0
                ways.append((there, toll + turning, cell))
            for there, toll, came_from in ways:
                if there in rest:
                    whole = cost + toll
                    heapq.heappush(waiting, (whole + rest[there], whole, there, came_from))
        return best
