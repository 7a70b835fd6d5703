"""An AI planner: sends each squad to its nearest outpost, and tries a wall before building it.

Usage: python3 planner.py REDIS_URL    (needs redis-py, and a worker on that Redis)
"""

import itertools
import json
import sys
import uuid
from typing import Any

import redis

PREFIX = "pathyard:{main}:"
Message = dict[str, Any]


class Pathyard:
    """A client for one thread. Requests may be sent well before their replies are waited for."""

    def __init__(self, url: str) -> None:
        self.redis = redis.Redis.from_url(url)
        self.name = f"planner-{uuid.uuid4().hex}"  # new at each start, so no old reply reaches it
        self.ids = itertools.count(1)
        self.early: dict[str, Message] = {}

    def send(self, stream: str, **body: Any) -> str:
        request_id = str(next(self.ids))
        entry = {"client": self.name, "id": request_id, "body": json.dumps(body)}
        self.redis.xadd(PREFIX + stream, entry)
        return request_id

    def wait(self, request_id: str, seconds: int = 30) -> Message:
        while request_id not in self.early:  # replies come in any order
            popped = self.redis.blpop([f"{PREFIX}reply:{self.name}"], seconds)
            if popped is None:
                raise TimeoutError("no reply; is a worker running?")
            reply: Message = json.loads(popped[1])
            self.early[reply["id"]] = reply
        reply = self.early.pop(request_id)
        if reply["status"] == "error":
            raise RuntimeError("{message} ({code})".format(**reply["error"]))
        return reply

    def ask(self, stream: str, **body: Any) -> Message:
        return self.wait(self.send(stream, **body))


def plan(yard: Pathyard) -> None:
    world = f"{yard.name}/valley"
    squads = [[2, 2], [2, 17]]
    outposts = [[28, 2], [12, 17]]
    cliff = {"do": "paint", "rect": [20, 0, 1, 18], "terrain": 0}
    shape = {"width": 30, "height": 20, "fill": 1, "changes": [cliff]}
    yard.ask("edits", op="world.create", world=world, ttl_ms=60_000, **shape)

    # Planning can wait, so it goes on `bulk`, behind the queries of players. A job's `changes`
    # hold for that job alone.
    wall = {"do": "area", "name": "wall", "rect": [20, 18, 1, 2], "block": True}
    matrix = {"op": "matrix", "world": world, "sources": squads, "targets": outposts}
    as_it_is = yard.send("bulk", **matrix)
    with_wall = yard.send("bulk", **matrix, changes=[wall])

    for squad, costs in zip(squads, yard.wait(as_it_is)["costs"]):
        cost, outpost = min(pair for pair in zip(costs, outposts) if pair[0] is not None)
        print(f"squad at {squad} goes to {outpost}, cost {cost:.0f}")
    for outpost, costs in zip(outposts, zip(*yard.wait(with_wall)["costs"])):
        if all(cost is None for cost in costs):
            print(f"the wall would cut off {outpost}")
    yard.ask("edits", op="world.delete", world=world)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    plan(Pathyard(sys.argv[1]))
