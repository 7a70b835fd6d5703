"""The example match, checked from its replay with plain geometry."""

import itertools
import math

from match_replay import Replay

ROUNDING = 1e-3
WEAPON_RANGES = {1.4: 3, 0.9: 5, 0.4: 9}
GOALS = [(92, 33), (14, 22)]


def distance_to(rect, point):
    x, y, width, height = rect
    return math.dist(point, (min(max(point[0], x), x + width), min(max(point[1], y), y + height)))


def check_bodies(replay):
    width, height = replay.size
    for (_, before, _), (seconds, points, areas) in itertools.pairwise(replay.ticks):
        for (x, y), was, radius in zip(points, before, replay.radii):
            gaps = [x, y, width - x, height - y, *(distance_to(r, (x, y)) for r in areas.values())]
            assert min(gaps) > radius - ROUNDING, (seconds, x, y)
            assert math.dist(was, (x, y)) < 0.6 + ROUNDING
        for (a, r), (b, s) in itertools.combinations(zip(points, replay.radii), 2):
            assert math.dist(a, b) > r + s - ROUNDING, (seconds, a, b)


def check_formations(replay, seconds):
    """Each army is about its goal, with its larger units in front."""
    units = list(zip(replay.sides, replay.radii, replay.at(seconds)[1]))
    for side, (goal, forwards) in enumerate(zip(GOALS, (1, -1))):
        own = [(radius, at) for of, radius, at in units if of == side]
        assert len(own) == 30 and all(math.dist(at, goal) < 13 for _, at in own)
        for (r, a), (s, b) in itertools.permutations(own, 2):
            assert r <= s or forwards * a[0] > forwards * b[0]


def check_siege(replay):
    """A range counts from the body, in whole cells. Those that came first have not been pushed."""
    _, points, areas = replay.ticks[-1]
    for side, radius, point in zip(replay.sides, replay.radii, points):
        assert side == 1 or distance_to(areas["tower"], point) - radius <= WEAPON_RANGES[radius]
    for unit in range(30):
        track = [points[unit] for _, points, _ in replay.ticks]
        sure = WEAPON_RANGES[replay.radii[unit]] - 1.5
        assert len({at for at in track[-50:] if distance_to(areas["tower"], at) < sure}) <= 1


def test_every_unit_arrives_and_none_enters_a_wall(program, server, worker, folder):
    replay = Replay(program, server.url, folder / "replay")
    (built, first), (formed, _), _ = replay.events
    assert first == "a barracks goes up" and "barracks" in replay.at(built)[2]
    check_bodies(replay)
    check_formations(replay, formed)
    check_siege(replay)
    assert Replay(program, server.url, folder / "again").ticks == replay.ticks
