"""The map that the loads run on, and requests that suit it."""

import pathlib
import random
from typing import Any

Body = dict[str, Any]

SIDE = 1024  # of every world but the large one; a map of another size is repeated or cropped
LARGE_SIDE = 4096


def edit(world: str, changes: list[Body]) -> Body:
    return {"op": "world.edit", "world": world, "changes": changes}


def simulated_rows() -> list[bytes]:
    """Open ground with scattered rectangular walls."""
    chance = random.Random(1)
    rows = [bytearray([1]) * SIDE for _ in range(SIDE)]
    for _ in range(1500):
        width, height = chance.randint(2, 24), chance.randint(2, 24)
        x, y = chance.randrange(SIDE - width), chance.randrange(SIDE - height)
        for row in rows[y : y + height]:
            row[x : x + width] = bytes(width)
    return [bytes(row) for row in rows]


def moving_ai_rows(path: pathlib.Path) -> list[bytes]:
    is_free = bytes(letter in b".GS" for letter in range(256))
    return [row.translate(is_free) for row in path.read_bytes().split()[7:]]


class Terrain:
    def __init__(self, path: pathlib.Path | None) -> None:
        self.rows = moving_ai_rows(path) if path else simulated_rows()
        self.chance = random.Random(1)

    def repeated(self, side: int) -> bytes:
        rows = [(row * (side // len(row) + 1))[:side] for row in self.rows]
        return b"".join(rows[y % len(rows)] for y in range(side))

    def free_cell(self, side: int = SIDE) -> list[int]:
        while True:
            x, y = self.chance.randrange(side), self.chance.randrange(side)
            row = self.rows[y % len(self.rows)]
            if row[x % len(row)]:
                return [x, y]

    def free_cells(self, count: int) -> list[list[int]]:
        return [self.free_cell() for _ in range(count)]

    def path_job(self, paths: int, world: str = "map", **fields: Any) -> Body:
        queries = [{"from": self.free_cell(), "to": self.free_cell()} for _ in range(paths)]
        return {"op": "path", "world": world, "queries": queries, **fields}

    def path_jobs(self, paths: int, **fields: Any) -> list[Body]:
        """Jobs of `paths` paths each: enough of them that their mean cost is steady."""
        return [self.path_job(paths, **fields) for _ in range(max(4, 1024 // paths))]

    def field_job(self, goals: int, world: str = "map", **fields: Any) -> Body:
        queries = [{"to": cell} for cell in self.free_cells(goals)]
        return {"op": "field", "world": world, "queries": queries, **fields}
