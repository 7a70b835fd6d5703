"""The protocol's rules, written out plainly, and Dijkstra over them: the truth for the service."""

import fractions
import functools
import heapq
import math

STEPS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
MAX_COST = 10000
FREE_SIDES_NEEDED = {"clear": 2, "corner": 1, "always": 0, "never": 3}


def plus(cell, step):
    return cell[0] + step[0], cell[1] + step[1]


def cross(origin, a, b):
    return (a[0] - origin[0]) * (b[1] - origin[1]) - (a[1] - origin[1]) * (b[0] - origin[0])


def crosses(a, b, c, d):
    """Whether the line from a to b meets that from c to d, which it does not start in line with."""
    side = cross(c, d, a)
    return side != 0 and side * cross(c, d, b) <= 0 and cross(a, b, c) * cross(a, b, d) <= 0


def distance_to_line(point, a, b):
    span = math.dist(a, b) ** 2
    share = sum((p - q) * (r - q) for p, q, r in zip(point, a, b)) / span if span else 0
    return math.dist(point, [q + (r - q) * min(1, max(0, share)) for q, r in zip(a, b)])


def distance_between_lines(a, b, c, d):
    if cross(c, d, a) * cross(c, d, b) < 0 and cross(a, b, c) * cross(a, b, d) < 0:
        return 0
    return min(distance_to_line(*p) for p in [(a, c, d), (b, c, d), (c, a, b), (d, a, b)])


class Grid:
    def __init__(self, name):
        self.name = name
        self.is_hex = name != "square"

    def axial(self, cell):
        x, y = cell
        sign = 1 if self.name.startswith("even") else -1
        if self.name.endswith("-r"):
            return x - (y + sign * (y % 2)) // 2, y
        return (x, y - (x + sign * (x % 2)) // 2) if self.is_hex else (x, y)

    def offset(self, a, b):
        a, b = self.axial(a), self.axial(b)
        return b[0] - a[0], b[1] - a[1]

    def distance(self, a, b):
        q, r = self.offset(a, b)
        return (abs(q) + abs(r) + abs(q + r)) // 2 if self.is_hex else math.hypot(q, r)

    def disc(self, centre, radius):
        span = range(-int(radius), int(radius) + 1)
        box = (plus(centre, (x, y)) for x in span for y in span)
        return [cell for cell in box if self.distance(centre, cell) <= radius]

    @functools.lru_cache(None)
    def _disc_steps(self, parity, radius):
        return [(x - parity[0], y - parity[1]) for x, y in self.disc(parity, radius)]

    def around(self, cell, radius=1):
        """The cell, and those within a whole distance of it."""
        return [plus(cell, step) for step in self._disc_steps((cell[0] % 2, cell[1] % 2), radius)]

    def middle(self, cells):
        """In axial coordinates, times 36 so that it is whole for the middle of 1 to 4 cells."""
        return tuple(36 * sum(axis) // len(cells) for axis in zip(*map(self.axial, cells)))

    def edge(self, a, b):
        """The ends of the edge that two cells share, as `middle` gives points."""
        if self.is_hex:
            thirds = set(self.around(a)) & set(self.around(b)) - {a, b}
            return [self.middle([a, b, c]) for c in thirds]
        sides = [(sign * (a[1] - b[1]), sign * (a[0] - b[0])) for sign in (-1, 1)]
        return [self.middle([a, b, plus(a, side), plus(b, side)]) for side in sides]

    def along(self, a, b):
        """The cells of a straight run, without the first; None if it is not one."""
        q, r = self.offset(a, b)
        length = max(abs(q), abs(r))
        if not length or q % length or r % length or (self.is_hex and q == r):
            return None
        cells = [a]
        for _ in range(length):
            near = (plus(cells[-1], step) for step in STEPS)
            cells += [c for c in near if self.offset(cells[-1], c) == (q // length, r // length)]
        return cells[1:]


class World:
    def __init__(self, create, data):
        self.grid = Grid(create.get("grid", "square"))
        self.origin = tuple(create.get("origin", (0, 0)))
        self.width, self.height = create["width"], create["height"]
        self.cells = self.rect(*self.origin, self.width, self.height)
        self.terrain = dict(zip(self.cells, data))
        self.features, self.profiles = {}, {"default": {}}
        self.apply(create.get("changes", []))

    @staticmethod
    def rect(x, y, width, height):
        return [(x + i, y + j) for j in range(height) for i in range(width)]

    def outline(self, change):
        """The cells of a change's shape, before it is clipped."""
        if "circle" in change:
            return self.grid.disc(tuple(change["circle"][:2]), change["circle"][2])
        return self.rect(*change["rect"]) if "rect" in change else map(tuple, change["cells"])

    def shape(self, change):
        return {cell for cell in self.outline(change) if cell in self.terrain}

    def apply(self, changes):
        for change in changes:
            action, name = change["do"], change.get("name")
            if action == "paint":
                self.terrain.update(dict.fromkeys(self.shape(change), change["terrain"]))
            elif action == "profile":
                self.profiles[name] = change
            elif action == "switch":
                self.features[name]["active"] = change["active"]
            elif action == "remove":
                del self.features[name]
            else:
                self.features[name] = {**change, "active": True}


class Unit:
    """A world as one profile finds it: `cost` of each free place, and `edges` from each."""

    def __init__(self, world, profile, gates_shut=False):
        self.world, self.grid, self.rules = world, world.grid, world.profiles[profile]
        self.size = self.rules.get("size", 1)
        ground, zones = self._lay_areas(gates_shut)
        edges = (edge for fence in self._acting("fence") for edge in fence["edges"])
        self.fenced = {(tuple(a), tuple(b)) for edge in edges for a, b in (edge, edge[::-1])}
        self.fenced = {edge for edge in self.fenced if all(c in ground for c in edge)}
        self.open = {cell for cell, cost in ground.items() if cost}  # whatever the unit's size
        self.by_fence = {a for a, _ in self.fenced}
        self.cost, self.zone = {}, set()
        for cell in world.cells:
            covered = self.covers(cell)
            costs = [ground.get(part, 0) for part in covered]
            if all(costs) and not self._straddles(cell):
                self.cost[cell] = max(costs)
                if not zones.isdisjoint(covered):
                    self.zone.add(cell)
        self.steps = {cell: dict(self._steps_from(cell)) for cell in self.cost}
        self._add_links()

    def _add_links(self):
        self.links = {}
        self.edges = {cell: dict(steps) for cell, steps in self.steps.items()}
        for link in self._acting("link"):
            ends = tuple(link["from"]), tuple(link["to"])
            for a, b in [ends, ends[::-1]][: 1 + link.get("both_ways", False)]:
                if a in self.cost and b in self.cost:
                    self.links[link["name"], a, b] = link["cost"]
                    self.edges[a][b] = min(link["cost"], self.edges[a].get(b, math.inf))

    def acts(self, feature):
        tags = set(self.rules.get("tags", []))
        is_meant = not feature.get("only") or tags & set(feature["only"])
        return feature["active"] and is_meant and not tags & set(feature.get("except", []))

    def _acting(self, kind):
        return [f for f in self.world.features.values() if f["do"] == kind and self.acts(f)]

    def _lay_areas(self, gates_shut):
        costs = self.rules.get("costs", {})
        ground = {cell: costs.get(str(kind), kind) for cell, kind in self.world.terrain.items()}
        areas = self._acting("area")
        if gates_shut:
            areas += [{**f, "block": True} for f in self.world.features.values() if f.get("gate")]
        over = {}
        for area in areas:
            for cell in self.world.shape(area):
                over.setdefault(cell, []).append(area)
        for cell, areas in over.items():
            cost = min((area["cost"] for area in areas if "cost" in area), default=ground[cell])
            is_free = cost and not any(area.get("block") for area in areas)
            cost += sum(area.get("penalty", 0) for area in areas)
            ground[cell] = min(cost, MAX_COST) if is_free else 0
        return ground, {cell for cell, areas in over.items() if any(a.get("stop") for a in areas)}

    def covers(self, cell):
        if self.size == 1:
            return [cell]
        if self.grid.is_hex:
            return self.grid.around(cell, self.size - 1)
        return World.rect(*cell, self.size, self.size)

    def _has_fence_in(self, cells):
        return any((a, b) in self.fenced for a in self.by_fence.intersection(cells) for b in cells)

    def _straddles(self, cell):
        return self._has_fence_in(self.covers(cell))

    def _may_cut(self, cell, there):
        sides = (cell[0], there[1]), (there[0], cell[1])
        needed = FREE_SIDES_NEEDED[self.rules.get("diagonal", "clear")]
        if sum(side in self.cost for side in sides) < needed:
            return False
        if self.size == 1:
            return not self._has_fence_in([cell, there, *sides])
        return not any(self._has_fence_in(self.covers(side)) for side in sides)

    def _steps_from(self, cell):
        near = self.grid.around(cell) if self.grid.is_hex else [plus(cell, step) for step in STEPS]
        for there in near:
            if there == cell or there not in self.cost or (cell, there) in self.fenced:
                continue
            is_diagonal = not self.grid.is_hex and there[0] != cell[0] and there[1] != cell[1]
            if not is_diagonal or self._may_cut(cell, there):
                yield there, self._toll(cell, there) * (math.sqrt(2) if is_diagonal else 1)

    def _toll(self, cell, there):
        if self.rules.get("charge") == "enter":
            return self.cost[there]
        return (self.cost[cell] + self.cost[there]) / 2

    @functools.cached_property
    def edges_into(self):
        into = {cell: {} for cell in self.cost}
        for cell, edges in self.edges.items():
            for there, cost in edges.items():
                into[there][cell] = cost
        return into

    def costs(self, sources, inward=False, stops=()):
        """To each cell that can be reached, or with `inward` from each that can reach one."""
        edges = self.edges_into if inward else self.edges
        found, waiting = {}, [(0, cell) for cell in sorted(sources)]
        while waiting:
            cost, cell = heapq.heappop(waiting)
            if cell in found:
                continue
            found[cell] = cost
            if cell not in stops or cell in sources:
                for there, toll in edges[cell].items():
                    if there not in found:
                        heapq.heappush(waiting, (cost + toll, there))
        return found

    def turns(self, a, b, c):
        """At b, in eighths of a circle or on hexes in sixths."""
        ring = [step for step in STEPS if not self.grid.is_hex or step[0] != step[1]]
        turn = (ring.index(self.grid.offset(a, b)) - ring.index(self.grid.offset(b, c))) % len(ring)
        return min(turn, len(ring) - turn)

    def cost_with_turns(self, start, goal, turn_cost):
        settled, waiting = set(), [(0, start, ())]
        rest = self.costs([goal], inward=True)
        while True:
            cost, cell, before = heapq.heappop(waiting)
            if cell == goal:
                return cost + rest[start]
            if (cell, before) in settled:
                continue
            settled.add((cell, before))
            ways = [(b, toll, ()) for (_, a, b), toll in self.links.items() if a == cell]
            for there, toll in self.steps[cell].items():
                turning = turn_cost * self.turns(before, cell, there) if before else 0
                ways.append((there, toll + turning, cell))
            for there, toll, came_from in ways:
                if there in rest:
                    whole = cost + toll + rest[there] - rest[cell]
                    heapq.heappush(waiting, (whole, there, came_from))

    def line(self, a, b):
        """The cost of a straight line in the plane, and its highest cost. It must be allowed."""
        a, b = ([fractions.Fraction(str(value)) for value in point] for point in (a, b))
        shares = {fractions.Fraction(0), fractions.Fraction(1)}
        for one, other in zip(a, b):
            borders = range(math.floor(min(one, other)) + 1, math.ceil(max(one, other)))
            shares.update((border - one) / (other - one) for border in borders)
        pieces = list(zip(sorted(shares), sorted(shares)[1:]))
        cells = [
            tuple(math.floor(p + (q - p) * (s + t) / 2) for p, q in zip(a, b)) for s, t in pieces
        ]
        for cell, there in zip(cells, cells[1:]):
            sides = (cell[0], there[1]), (there[0], cell[1])
            assert there in self.steps[cell] or all(
                side in self.steps[cell] and there in self.steps[side] for side in sides
            )
        cost = sum(self.cost[cell] * (t - s) for cell, (s, t) in zip(cells, pieces))
        return float(cost) * math.dist(a, b), max(self.cost[cell] for cell in cells)

    def has_room_along(self, a, b):
        """Whether a disc as wide as the unit meets no wall or fence as its centre moves."""
        radius, pieces = self.size / 2, math.ceil(math.dist(a, b)) or 1
        cells = set()
        for i in range(pieces + 1):
            x, y = (math.floor(p + (q - p) * i / pieces - radius - 1) for p, q in zip(a, b))
            cells.update(World.rect(x, y, self.size + 3, self.size + 3))
        for x, y in cells:
            for near in [(x + 1, y), (x, y + 1)]:
                is_open = {(x, y), near} <= self.open and ((x, y), near) not in self.fenced
                edge = near, (x + 1, y + 1)
                if not is_open and distance_between_lines(a, b, *edge) < radius - 1e-4:
                    return False
        return True

    def check_clearance(self, result):
        """Of a smooth path. Only a single step between two walls that touch may lack the room."""
        inset, links = (self.size - 1) / 2, {link["at"] for link in result.get("links", [])}
        for index, leg in enumerate(zip(result["path"], result["path"][1:])):
            if index in links or self.has_room_along(*(plus(p, (inset, inset)) for p in leg)):
                continue
            a, b = (plus(point, (-0.5, -0.5)) for point in leg)
            assert b in self.steps.get(a, ()) and a[0] != b[0] and a[1] != b[1], leg
            assert (a[0], b[1]) not in self.cost and (b[0], a[1]) not in self.cost, leg

    def exits(self, start):
        """The nearest free places that the unit can get to in a straight line across no fence."""
        grid, covered = self.grid, self.covers(start)
        fences = [grid.edge(a, b) for a, b in self.fenced if a < b]
        points = [grid.middle(covered)]
        if not self._has_fence_in(covered):
            points += [grid.middle([cell]) for cell in covered]
        found = []
        for cell in sorted(self.cost, key=lambda cell: grid.distance(start, cell)):
            if found and grid.distance(start, cell) > grid.distance(start, found[0]) + 1e-9:
                break
            way = [36 * n for n in grid.offset(start, cell)]
            if not any(crosses(p, plus(p, way), *fence) for p in points for fence in fences):
                found.append(cell)
        return found

    def places_within(self, goal, radius):
        near = World.rect(*plus(goal, (-25, -25)), 51, 51)
        assert radius + self.size < 25
        if self.grid.is_hex or self.size == 1:
            near = self.grid.disc(goal, int(radius) + self.size - 1 if self.grid.is_hex else radius)
            return {cell for cell in near if cell in self.cost}
        parts = set(self.grid.disc(goal, radius))
        return {
            cell for cell in near if cell in self.cost and not parts.isdisjoint(self.covers(cell))
        }

    def walk(self, result):
        """The true cost of a result's path. It fails on a leg that is not allowed."""
        path = [tuple(point) for point in result["path"]]
        links = {link["at"]: link["name"] for link in result.get("links", [])}
        assert path[0] in self.cost
        total = 0
        for index, (a, b) in enumerate(zip(path, path[1:])):
            if index in links:
                total += self.links[links[index], a, b]
                continue
            cells = self.grid.along(a, b)
            total += sum(self.steps[c][d] for c, d in zip([a, *cells], cells))
        return total

    def sight(self, a, b):
        """The cells that may be named as the first in the way; none if the line is clear."""
        (q, r), is_hex = self.grid.offset(a, b), self.grid.is_hex
        normals = [(1, -1), (1, 2), (2, 1)] if is_hex else [(2, 0), (0, 2)]
        corner = min(a[0], b[0]) - 1, min(a[1], b[1]) - 1
        entered, touched = {}, {}
        for cell in World.rect(*corner, abs(a[0] - b[0]) + 3, abs(a[1] - b[1]) + 3):
            if cell in self.open:
                continue
            centre = self.grid.offset(a, cell)
            first, last, on_edge = 0, 1, False
            for x, y in normals:
                speed, middle = x * q + y * r, x * centre[0] + y * centre[1]
                if speed:
                    ends = sorted(fractions.Fraction(middle + side, speed) for side in (-1, 1))
                    first, last = max(first, ends[0]), min(last, ends[1])
                elif abs(middle) > 1:
                    last = -1
                on_edge |= not speed and abs(middle) == 1
            if first < last and not on_edge:
                entered[first] = [cell]
            elif first <= last:
                touched.setdefault(first, []).append(cell)
        entered.update({when: cells for when, cells in touched.items() if len(cells) > 1})
        return entered[min(entered)] if entered else []
