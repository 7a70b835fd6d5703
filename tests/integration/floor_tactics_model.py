"""Turns, wall margins and breaching over floors, for units with a `size`."""

import copy

from floor_model import FloorUnit, steps_at
from model import FREE_SIDES_NEEDED, MAX_COST, plus
from tactics_model import Tactician


class FloorTactician(Tactician, FloorUnit):
    def _diagonal_end(self, place, step):
        """A wall that it can breach is no free side."""
        end = super()._diagonal_end(place, step)
        if not end or not self.walls:
            return end
        sides = self.sides.corner(place, step)[::2]
        standing = sum(side in self.cost and not self.breaches([side]) for side in sides)
        return end if standing >= FREE_SIDES_NEEDED[self.rules.get("diagonal", "clear")] else None

    def turns(self, a, b, c):
        return super().turns(a[:2], b[:2], c[:2])

    def _is_beside(self, place, close):
        """Whether it has a barred side, an irregular corner, or a neighbour that is `close`."""
        for step in steps_at(self.grid, (place[0] % 2, place[1] % 2)):
            there = self.neighbour(place, plus(place, step))
            is_side = self.grid.is_hex or 0 in step
            if there not in self.cost or there in close:
                return True
            if is_side and there not in self.steps[place]:
                return True
        return False

    def with_margin(self, margin):
        """The same unit, with the costs that its searches use."""
        wary, close = copy.copy(self), set()
        times = dict.fromkeys(self.cost, 1)
        for _ in range(margin):
            close = {place for place in self.cost if self._is_beside(place, close)}
            times.update({place: times[place] + 1 for place in close})
        wary.cost = {place: min(cost * times[place], MAX_COST) for place, cost in self.cost.items()}
        wary.steps = {place: dict(wary._steps_from(place)) for place in wary.cost}
        wary._add_links()
        return wary
