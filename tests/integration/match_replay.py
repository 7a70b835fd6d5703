"""Runs sdk/examples/match.c, and reads its replay."""

import pathlib
import subprocess

from harness import PATIENCE


class Replay:
    """`ticks` has rows of seconds, the units' positions, and the areas that stood by then."""

    def __init__(self, program, url, file):
        command = [pathlib.Path(program).parent / "examples/match", url, file]
        done = subprocess.run(command, capture_output=True, text=True, timeout=10 * PATIENCE)
        assert (done.returncode, done.stderr) == (0, "")
        self.events = [line.split(" s: ") for line in done.stdout.splitlines()]
        self.sides, self.radii, self.ticks, areas = [], [], [], {}
        for kind, *words in map(str.split, file.read_text().splitlines()):
            if kind == "map":
                self.size = tuple(map(int, words))
            elif kind == "area":
                areas = {**areas, words[0]: tuple(map(int, words[1:]))}
            elif kind == "unit":
                self.sides.append(int(words[0]))
                self.radii.append(float(words[1]))
            else:
                seconds, *numbers = map(float, words)
                self.ticks.append((seconds, list(zip(numbers[::2], numbers[1::2])), areas))

    def at(self, seconds):
        return min(self.ticks, key=lambda tick: abs(tick[0] - float(seconds)))
