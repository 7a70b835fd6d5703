"""Draws the manual's pictures of simulated units from the real program's replies.

    march_pictures.py PATHYARD FOLDER
"""

import contextlib
import itertools
import math
import pathlib
import random
import sys
import tempfile

sys.dont_write_bytecode = True
sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "integration"))

from harness import Client, RedisServer, Worker  # noqa: E402
from marching import look_up, position, track  # noqa: E402

WIDTH, HEIGHT, CAPTION = 330, 70, 8
WALLS = [(140, 0, 8, 22), (140, 36, 8, 34), (205, 0, 26, 12), (70, 58, 30, 12)]
GOAL = (300, 38)
KINDS = [(10, 3, 0, 3), (40, 2, 0, 4), (100, 1, 1, 6), (50, 1, 2, 5)]  # count, size, role, speed
COLOURS = ["#c2410c", "#2563eb", "#15803d"]


def army():
    spots = list(itertools.product(range(4, 52, 3), range(14, 59, 3)))
    random.Random(1).shuffle(spots)
    return [
        {"at": spots.pop(), "size": size, "role": role, "speed": speed}
        for count, size, role, speed in KINDS
        for _ in range(count)
    ]


def own_walk(client, unit, slot):
    """Rows of seconds, x and y along the unit's shortest path."""
    profile = {"do": "profile", "name": "default", "size": unit["size"]}
    job = {"op": "path", "world": "w", "mode": "any_angle", "changes": [profile]}
    path = client.ok({**job, "queries": [{"from": unit["at"], "to": slot}]})["results"][0]["path"]
    legs = (math.dist(a, b) / unit["speed"] for a, b in itertools.pairwise(path))
    shift = (unit["size"] - 1) / 2
    times = itertools.accumulate(legs, initial=0)
    return [[seconds, x + shift, y + shift] for seconds, (x, y) in zip(times, path)]


def panel(units, points, seconds, ground):
    parts = [f'<text y="-2" x="1" font-size="5" font-family="sans-serif">{seconds:.0f} s</text>']
    parts.append(f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#f4f1ea"/>{ground}')
    parts += [f'<path d="M{x} {y}h{w}v{h}h-{w}z" fill="#44403c"/>' for x, y, w, h in WALLS]
    for role, colour in enumerate(COLOURS):
        squares = (
            f"M{x - side / 2:.1f} {y - side / 2:.1f}h{side}v{side}h-{side}z"
            for unit, (x, y) in zip(units, points)
            for side in [unit["size"]]
            if unit["role"] == role
        )
        parts.append(f'<path d="{"".join(squares)}" fill="{colour}"/>')
    return "".join(parts)


def draw(path, units, moments, ground=""):
    step = HEIGHT + CAPTION
    panels = "\n".join(
        f'<g transform="translate(0 {CAPTION + i * step})">{panel(units, *moment, ground)}</g>'
        for i, moment in enumerate(moments)
    )
    path.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {step * len(moments)}" '
        f'width="{WIDTH * 2.5:.0f}">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        f"{panels}\n</svg>\n"
    )


def draw_both(client, folder):
    walls = [{"do": "paint", "rect": rect, "terrain": 0} for rect in WALLS]
    client.create("w", WIDTH, HEIGHT, changes=walls)
    units = army()
    reply = client.ok(
        {"op": "formation", "world": "w", "units": units, "to": GOAL, "facing": [1, 0]}
    )
    tracks = [track(reply, orders) for orders in reply["results"]]
    edges = [stage["left"] for stage in reply["route"]]
    edges += [stage["right"] for stage in reversed(reply["route"])]
    route = " ".join(f"{x:.1f},{y:.1f}" for x, y in edges)
    times = [share * reply["timetable"][-1][0] for share in (0, 0.22, 0.47, 0.8, 1)]
    moments = [([position(reply, marks, t) for marks in tracks], t) for t in times]
    draw(folder / "formation.svg", units, moments, f'<polygon points="{route}" fill="#e2dccb"/>')

    walks = [own_walk(client, u, orders["slot"]) for u, orders in zip(units, reply["results"])]
    times = [share * max(walk[-1][0] for walk in walks) for share in (0.22, 0.47, 0.8)]
    moments = [([look_up(walk, t) for walk in walks], t) for t in times]
    draw(folder / "plain-following.svg", units, moments)


@contextlib.contextmanager
def served(program):
    """Gives a private Redis that has a worker, and a folder."""
    with contextlib.ExitStack() as stack:
        home = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="yard-")))
        server = RedisServer(home)
        stack.callback(server.stop)
        server.start()
        worker = Worker(str(pathlib.Path(program).resolve()), server.url, home / "worker.log")
        stack.callback(worker.stop)
        yield server, home


def main(program, folder):
    with served(program) as (server, _):
        draw_both(Client(server.redis), pathlib.Path(folder))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
