"""Breaching, moves of one turn and fleeing, written out plainly on top of model.py."""

import collections
import copy
import heapq

from model import Unit


class Tactician(Unit):
    def __init__(self, world, profile):
        breached = copy.copy(world)
        breached.features, self.walls = dict(world.features), {}
        self.rules = world.profiles[profile]
        for name, area in world.features.items():
            if self.rules.get("breach") and "breach_cost" in area and self.acts(area):
                penalty = area.get("penalty", 0) + area["breach_cost"]
                breached.features[name] = {**area, "block": False, "penalty": penalty}
                self.walls[name] = world.shape(area)
        super().__init__(breached, profile)

    def _may_cut(self, cell, there):
        """A wall that it can breach is no free side."""
        sides = [side for side in [(cell[0], there[1]), (there[0], cell[1])] if side in self.cost]
        standing = sum(not self.breaches([side]) for side in sides) if self.walls else len(sides)
        needed = {"clear": 2, "corner": 1}.get(self.rules.get("diagonal", "clear"), 0)
        return standing >= needed and super()._may_cut(cell, there)

    def breaches(self, places):
        found = {}
        for place in places:
            for name, cells in sorted(self.walls.items()):
                if name not in found and not cells.isdisjoint(self.covers(place)):
                    found[name] = {"name": name, "at": list(place)}
        return list(found.values())

    def places_on(self, threats):
        near = (place for cell in threats for place in self.grid.disc(cell, 2 * self.size))
        return {place for place in near if not set(threats).isdisjoint(self.covers(place))}

    def ways(self, start, stops=(), avoided=()):
        """To each place: how many avoided ones the best way passes through, and then its cost."""
        found, waiting = {}, [(0, 0, start)]
        while waiting:
            passed, cost, cell = heapq.heappop(waiting)
            if cell in found:
                continue
            found[cell] = passed, cost
            if cell == start or cell not in stops:
                passed += cell != start and cell in avoided
                for there, toll in self.edges[cell].items():
                    if there not in found:
                        heapq.heappush(waiting, (passed, cost + toll, there))
        return found

    def ways_into(self, goals, avoided, known=()):
        """The same from each place that is not `known`, to the best of the goals."""
        found, waiting = {}, [(0, 0, cell) for cell in sorted(goals)]
        while waiting:
            passed, cost, cell = heapq.heappop(waiting)
            if cell in found or cell in known:
                continue
            found[cell] = passed, cost
            passed += cell in avoided and cell not in goals
            for before, toll in self.edges_into[cell].items():
                if before not in found:
                    heapq.heappush(waiting, (passed, cost + toll, before))
        return found

    def clearance(self, place, threats):
        return min(self.grid.distance(place, threat) for threat in threats)

    def flight(self, threats, distance, partial):
        """Where a flee field ends, and the best way from each place that has one."""
        levels = collections.defaultdict(set)
        for place in self.cost:
            levels[min(distance, self.clearance(place, threats))].add(place)
        avoided, goals, ways = self.places_on(threats), set(), {}
        for level in sorted(levels, reverse=True) if partial else [distance]:
            ends = {place for place in levels[level] if place not in ways}
            ways.update(self.ways_into(ends, avoided, ways))
            goals |= ends
        return goals, ways
