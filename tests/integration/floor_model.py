"""The rules of floors and ramps, written out plainly on top of model.py.

A cell or a place is (x, y, floor). A position is (x, y): a cell as seen from above.
"""

import functools
import math

from disc_model import DiscShape
from goal_model import cells_entered
from model import FREE_SIDES_NEEDED, STEPS, Unit, World, plus


def as_cell(numbers):
    """Of a request or a reply, where [x, y] is on floor 0."""
    return (*numbers, 0)[:3]


def ramp_sides(edges):
    """For each side, as (cell, position faced), the floor that it leads to."""
    for edge in edges:
        for a, b in (edge, edge[::-1]):
            yield (tuple(a), tuple(b[:2])), b[2]


class FloorWorld(World):
    def __init__(self, create, data=None):
        super().__init__({**create, "changes": []}, b"")
        self.floors = create.get("floors", 1)
        self.positions = set(self.cells)
        self.cells = [(*at, floor) for floor in range(self.floors) for at in self.cells]
        self.terrain = dict(zip(self.cells, data or [create["fill"]] * len(self.cells)))
        self.apply(create.get("changes", []))

    def shape(self, change):
        return {
            (*at, change.get("floor", 0)) for at in self.outline(change) if at in self.positions
        }

    def apply(self, changes):
        for change in changes:
            if change["do"] == "link":
                change = {**change, "from": as_cell(change["from"]), "to": as_cell(change["to"])}
            elif "edges" in change:
                inside = self.positions.issuperset
                edges = [e for e in change["edges"] if inside(tuple(end[:2]) for end in e)]
                change = {**change, "edges": edges}
            super().apply([change])


class Sides:
    """Where the sides of cells lead, with these ramps and fences. Terrain plays no part."""

    def __init__(self, grid, ramps, fences):
        self.grid = grid
        taken = dict(side for ramp in ramps for side in ramp_sides(ramp["edges"]))
        closed = {((*faced, cell[2]), cell[:2]): None for cell, faced in taken}
        self.leads_to = {**closed, **taken}
        self.fenced = self._edges_of(fences)
        self.opaque = self._edges_of(fence for fence in fences if fence.get("opaque"))
        self.marked = {cell[:2] for cell, _ in self.leads_to} | {a for a, _, _ in self.fenced}

    @staticmethod
    def _edges_of(fences):
        edges = ((e, fence.get("floor", 0)) for fence in fences for e in fence["edges"])
        return {(tuple(a), tuple(b), floor) for e, floor in edges for a, b in (e, e[::-1])}

    def beyond(self, cell, *positions, barred=()):
        """The cell after crossing sides into each position. None if one is closed or `barred`."""
        for position in positions:
            here, floor = cell[:2], self.leads_to.get((cell, position), cell[2])
            if floor is None:
                return None
            if (here, position, cell[2]) in barred or (here, position, floor) in barred:
                return None
            cell = (*position, floor)
        return cell

    def corner(self, cell, step, barred=()):
        """A diagonal's side cell, end and other side cell. None if its corner is not regular."""
        x, y, _ = cell
        found = [cell]
        for position in [(x + step[0], y), plus(cell, step), (x, y + step[1]), (x, y)]:
            found.append(found[-1] and self.beyond(found[-1], position, barred=barred))
        return found[1:4] if found[4] == cell else None

    def neighbour(self, cell, position):
        """The one cell that a step to this position leads to, if there is any."""
        step = position[0] - cell[0], position[1] - cell[1]
        if self.grid.is_hex or 0 in step:
            return self.beyond(cell, position)
        corner = self.corner(cell, step)
        return corner and corner[1]

    def spread(self, first, faced_from):
        """The cells of a body that overlaps `first`, and the sides that `faced_from(position)`
        lists. None if one is closed or fenced, or if a position would get two floors."""
        found, waiting = {first[:2]: first}, [first]
        for cell in waiting:
            for position in faced_from(cell[:2]):
                there = self.beyond(cell, position, barred=self.fenced)
                if there and position not in found:
                    found[position] = there
                    waiting.append(there)
                elif not there or found[position] != there:
                    return None
        return found

    def line_leads(self, start, goal, strict=False, is_clear=lambda cell: True, barred=()):
        """Whether the line between two centres, followed across ramps, ends on the goal's floor.

        Where it runs exactly between two cells it may go by either. If `strict`, it goes on only
        if both ways lead to the same cell."""
        positions = line_positions(self.grid, start[:2], goal[:2])
        cells = {start} if is_clear(start) else set()
        for a, b in zip(positions, positions[1:]):
            ways = [[b]]
            if self.grid.distance(a, b) > 1:
                ways = [[by, b] for by in set(self.grid.around(a)) & set(self.grid.around(b))]
            if strict:
                cells = {c for c in cells if len({self.beyond(c, *way) for way in ways}) == 1}
            cells = {
                there
                for cell in cells
                for way in ways
                if (there := self.beyond(cell, *way, barred=barred))
                and is_clear(self.beyond(cell, way[0]))
                and is_clear(there)
            }
        return goal in cells

    def distance(self, a, b, strict=False):
        """As seen from above, or infinity if they are out of any range."""
        is_joined = a[2] == b[2] or self.line_leads(a, b, strict)
        return self.grid.distance(a[:2], b[:2]) if is_joined else math.inf


def line_positions(grid, a, b):
    """Those that the line between two centres enters, in order."""
    positions = [a]
    for offset in cells_entered(grid.is_hex, *grid.offset(a, b))[1:]:
        near = grid.around(positions[-1], 2)
        positions += [position for position in near if grid.offset(a, position) == offset]
    return positions


class Body:
    """The sides that a profile's body overlaps, as offsets from its place."""

    def __init__(self, grid, rules):
        self.grid, self.size = grid, rules.get("size", 1)
        self.disc = DiscShape(grid, rules["radius"]) if "radius" in rules else None
        self.anchor = (int(self.disc.inset),) * 2 if self.disc else (0, 0)

    @functools.lru_cache(None)
    def sides(self, parity, step=(0, 0), bend=None):
        """For each offset, those that it faces. A disc may be taking a step."""
        if self.disc:
            edges = self.disc.overlaps(parity, step, bend)
        else:
            own = World.rect(*parity, self.size, self.size)
            own = self.grid.around(parity, self.size - 1) if self.grid.is_hex else own
            back = -parity[0], -parity[1]
            pairs = ((a, b) for a in own for b in self.grid.around(a) if a < b and b in own)
            edges = [(plus(a, back), plus(b, back)) for a, b in pairs]
        faced = {self.anchor: set()}
        for edge in edges:
            for a, b in (edge, edge[::-1]):
                faced.setdefault(a, set()).add(b)
        return faced


class FloorUnit(Unit):
    """A world of floors as one profile finds it, whether it has a `size` or a `radius`.

    `cost`, `steps`, `links`, `edges`, `zone` and `costs` are as in Unit. Its methods that know
    nothing of floors, such as `sight` and `line`, do not apply."""

    def __init__(self, world, profile="default", gates_shut=False):
        self.world, self.grid, self.rules = world, world.grid, world.profiles[profile]
        self.sides = Sides(self.grid, self._acting("ramp"), self._acting("fence"))
        self.body = Body(self.grid, self.rules)
        ground, zones = self._lay_areas(gates_shut)
        self.open = {cell for cell, cost in ground.items() if cost}
        self.cost, self.zone = {}, set()
        for place in world.cells:
            if self.anchor(place) in self.open and self._is_free(covered := self.covers(place)):
                self.cost[place] = max(map(ground.get, covered))
                if not zones.isdisjoint(covered):
                    self.zone.add(place)
        self.steps = {place: dict(self._steps_from(place)) for place in self.cost}
        self._add_links()

    def anchor(self, place):
        return (*plus(place, self.body.anchor), place[2])

    def _place_of(self, anchor):
        shift = self.body.anchor[0]
        return anchor and (anchor[0] - shift, anchor[1] - shift, anchor[2])

    def covers(self, place, step=(0, 0), bend=None):
        """The body's cells, free or not. None if it cannot lie there whatever the terrain."""
        x, y, floor = place
        faced = self.body.sides((x % 2, y % 2), step, bend)
        positions = [(x + i, y + j) for i, j in faced]
        if self.sides.marked.isdisjoint(positions):
            return [(i, j, floor) for i, j in positions]
        found = self.sides.spread(
            self.anchor(place), lambda at: [plus(place, to) for to in faced[at[0] - x, at[1] - y]]
        )
        return found and list(found.values())

    def _is_free(self, cells):
        return cells is not None and self.open.issuperset(cells)

    def neighbour(self, place, position):
        """The place, free or not, that moving the anchor by one step leads to."""
        faced = plus(position, self.body.anchor)
        return self._place_of(self.sides.neighbour(self.anchor(place), faced))

    def _straight_end(self, place, step):
        anchor = self.anchor(place)
        return self._place_of(
            self.sides.beyond(anchor, plus(anchor, step), barred=self.sides.fenced)
        )

    def _diagonal_end(self, place, step):
        rule = self.rules.get("diagonal", "clear")
        barred = () if self.body.disc else self.sides.fenced  # a disc's sweep meets its fences
        corner = rule != "never" and self.sides.corner(self.anchor(place), step, barred)
        if not corner:
            return None
        one, end, other = map(self._place_of, corner)
        free = (one in self.cost) + (other in self.cost)
        if self.body.disc:
            return end if free != 1 else None
        may_cut = (
            free == 2 or free >= FREE_SIDES_NEEDED[rule] and all(map(self.covers, (one, other)))
        )
        return end if may_cut else None

    def _disc_passes(self, place, step):
        bends = [None, 0, 1] if self.grid.is_hex else [None]
        return any(self._is_free(self.covers(place, step, bend)) for bend in bends)

    def _steps_from(self, place):
        for step in steps_at(self.grid, (place[0] % 2, place[1] % 2)):
            is_diagonal = not self.grid.is_hex and 0 not in step
            there = (self._diagonal_end if is_diagonal else self._straight_end)(place, step)
            if there in self.cost and (not self.body.disc or self._disc_passes(place, step)):
                yield there, self._toll(place, there) * (math.sqrt(2) if is_diagonal else 1)

    def run(self, a, b):
        """The places of a straight run of allowed steps, without the first; None if it is not."""
        places = [a]
        for position in self.grid.along(a[:2], b[:2]) or []:
            places.append(self.neighbour(places[-1], position))
            if places[-1] not in self.steps.get(places[-2], ()):
                return None
        return places[1:] if places[1:] and places[-1] == b else None

    def walk(self, result):
        """The true cost of a result's cells or waypoints. It fails on a leg that is not allowed."""
        path = [as_cell(point) for point in result["path"]]
        links = {link["at"]: link["name"] for link in result.get("links", [])}
        assert path[0] in self.cost
        total = 0
        for index, (a, b) in enumerate(zip(path, path[1:])):
            if index in links:
                total += self.links[links[index], a, b]
                continue
            places = self.run(a, b)
            assert places, f"no run from {a} to {b}"
            total += sum(self.steps[c][d] for c, d in zip([a, *places], places))
        return total

    def follow(self, directions, links):
        """The cost of following a `direction` field from each place that has a way.

        `links` has the name and the end of the link that is taken at a place."""
        known = {place: 0 for place, way in directions.items() if way == 8}
        for place in (place for place, way in directions.items() if way != 255):
            trail = {}
            while place not in known:
                assert place not in trail, f"the field circles at {place}"
                if directions[place] == 9:
                    name, there = links[place]
                    trail[place] = self.links[name, place, there]
                else:
                    there = self.neighbour(place, plus(place, STEPS[directions[place]]))
                    assert there in self.steps[place], f"no step {directions[place]} at {place}"
                    trail[place] = self.steps[place][there]
                place = there
            for before in reversed(trail):
                known[before] = known[place] + trail[before]
                place = before
        return known

    def sees(self, start, goal, strict=False, own=()):
        """Whether the line is clear, if the cells of `own` do not block."""
        return self.sides.line_leads(
            start, goal, strict, lambda cell: cell in self.open or cell in own, self.sides.opaque
        )

    def places_within(self, goal, radius, sight=False, strict=False):
        """The free places at which one of the unit's cells is in range, and perhaps in sight."""

        def cells_around(distance):
            floors = range(self.world.floors)
            return {(*at, floor) for at in self.grid.disc(goal[:2], distance) for floor in floors}

        near = cells_around(radius) & self.open
        near = {cell for cell in near if self.sides.distance(cell, goal, strict) <= radius}
        near = {cell for cell in near if not sight or self.sees(cell, goal, strict, {goal})}
        reach = max(math.hypot(*offset) for offset in self.body.sides((0, 0)))
        places = cells_around(radius + 2 * reach) & self.cost.keys()
        return {place for place in places if not near.isdisjoint(self.covers(place))}


@functools.lru_cache(None)
def steps_at(grid, parity):
    return [s for s in STEPS if not grid.is_hex or grid.distance(parity, plus(parity, s)) == 1]
