"""Draws the manual's picture of the example match, which is built with the tests.

    match_picture.py PATHYARD FILE
"""

import pathlib
import sys

from march_pictures import served
from match_replay import Replay

COLOURS = ["#c2410c", "#2563eb"]
BUILDINGS = {"tower": "#15803d", "barracks": "#a16207"}
CAPTION, GUTTER = 7, 3


def panel(replay, seconds, caption):
    seconds, points, areas = replay.at(seconds)
    parts = [f'<text y="-2" font-size="3.6">{seconds:.0f} s: {caption}</text>']
    parts.append('<rect width="{}" height="{}" fill="#f4f1ea"/>'.format(*replay.size))
    for name, (x, y, width, height) in areas.items():
        colour = BUILDINGS.get(name, "#44403c")
        parts.append(f'<path d="M{x} {y}h{width}v{height}h-{width}z" fill="{colour}"/>')
    for side, colour in enumerate(COLOURS):
        discs = (
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}"/>'
            for own, radius, (x, y) in zip(replay.sides, replay.radii, points)
            if own == side
        )
        parts.append(f'<g fill="{colour}">{"".join(discs)}</g>')
    return "".join(parts)


def draw(replay, file):
    built, formed, settled = (float(seconds) for seconds, _ in replay.events)
    moments = [(0, "the camps"), (built, "a barracks goes up")]
    moments += [(built + 0.2 * (formed - built), "the armies meet")]
    moments += [(built + 0.55 * (formed - built), "each passes through the other")]
    moments += [(formed, "both have arrived"), (settled, "red holds round the tower")]
    across, down = replay.size[0] + GUTTER, replay.size[1] + CAPTION
    panels = "\n".join(
        f'<g transform="translate({i % 2 * across} {CAPTION + i // 2 * down})">'
        f"{panel(replay, *moment)}</g>"
        for i, moment in enumerate(moments)
    )
    file.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * across - GUTTER} {3 * down}" '
        'width="880" font-family="sans-serif">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        f"{panels}\n</svg>\n"
    )


def main(program, file):
    with served(program) as (server, home):
        draw(
            Replay(pathlib.Path(program).resolve(), server.url, home / "replay"), pathlib.Path(file)
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
