"""A simulated game that edits and asks while things go wrong, and checks every reply afterwards.

Its worlds are forks of one corridor, so the true cost of a path is a sum.
"""

import collections
import json
import random
import time

import redis
from harness import paint_edit, path_job, wait_until

LENGTH = 100


def stream_order(stream_id):
    return tuple(map(int, stream_id.split("-")))


class Game:
    """`connect` gives a connection to wherever the partition is now. `edit_share` of the jobs come
    right behind an edit to their world."""

    def __init__(self, connect, partition="main", seed=1, worlds=8, edit_share=0.1):
        self.connect = connect
        self.worlds = [str(number) for number in range(worlds)]
        self.edit_share = edit_share
        self.prefix = f"pathyard:{{{partition}}}:"
        self.chance = random.Random(seed)
        self.bodies = []  # by id
        self.added = {}  # id -> stream ID, for the entries that Redis is known to have taken
        self.told = []  # the replies that told of a loss
        create = {"op": "world.create", "width": LENGTH, "height": 1, "fill": 1}
        self.add("edits", {**create, "world": "corridor", "once": "create"})
        for world in self.worlds:
            fork = {"op": "world.fork", "world": world, "from": "corridor"}
            self.add("edits", {**fork, "once": f"fork-{world}"})

    def _fields(self, body):
        self.bodies.append(body)
        return {"client": "game", "id": len(self.bodies) - 1, "body": json.dumps(body)}

    def add(self, stream, body):
        """Tries until Redis takes it. A try that failed may have been taken too."""
        while True:
            fields = self._fields(body)
            try:
                self.added[fields["id"]] = self.connect().xadd(self.prefix + stream, fields)
                return
            except redis.RedisError:
                time.sleep(0.02)

    def _random_entries(self, jobs):
        for _ in range(jobs):
            world = self.chance.choice(self.worlds)
            start, goal = sorted(self.chance.sample(range(LENGTH), 2))
            if self.chance.random() < self.edit_share:
                edit = paint_edit(world, [start, 0, goal - start, 1], self.chance.randint(1, 255))
                yield "edits", {**edit, "once": str(self.chance.getrandbits(64))}
            count = self.chance.choice([1, 1, 1, 40])
            mode = self.chance.choice(["exact", "fast"])  # a corridor has only one way through
            job = path_job(world, (start, 0), (goal, 0), count, output="cost", mode=mode)
            yield self.chance.choice(["jobs", "jobs", "bulk"]), job

    def play(self, jobs):
        for stream, body in self._random_entries(jobs):
            self.add(stream, body)

    def play_burst(self, jobs):
        """In one round trip, which must not fail."""
        first = len(self.bodies)
        pipeline = self.connect().pipeline(transaction=False)
        for stream, body in self._random_entries(jobs):
            pipeline.xadd(self.prefix + stream, self._fields(body))
        self.added.update(enumerate(pipeline.execute(), first))

    def _replies(self):
        """They are read without being popped, so none can be lost on the way."""
        try:
            connection = self.connect()
            if connection.xlen(self.prefix + "jobs") or connection.xlen(self.prefix + "bulk"):
                return None
            last_edit = connection.xrevrange(self.prefix + "edits", count=1)[0][0]
            if connection.hget(self.prefix + "state", "answered") != last_edit:
                return None
            return list(map(json.loads, connection.lrange(self.prefix + "reply:game", 0, -1)))
        except redis.RedisError:
            return None

    def _carry_on(self, replies):
        """Accepts the worlds that have lost edits, and plays on. Gives all the replies."""
        self.told = [r for r in replies if r.get("error", {}).get("code") == "version_lost"]
        for world in self.worlds:
            self.add("edits", {"op": "world.edit", "world": world, "accept_loss": True})
        self.play(200)
        return wait_until(self._replies, "every reply")

    def check(self, may_be_lost=()):
        """Waits for the end, and returns how many jobs were answered."""
        replies = wait_until(self._replies, "every reply")
        if may_be_lost:
            replies = self._carry_on(replies)
        counts = collections.Counter(int(reply["id"]) for reply in replies)
        assert max(counts.values()) == 1, "an entry was answered twice"
        assert set(self.added) - set(counts) <= set(may_be_lost), "an entry was lost"
        errors = [reply for reply in replies if reply["status"] != "ok"]
        assert [reply for reply in errors if reply not in self.told] == []

        replies = [reply for reply in replies if "world" in reply]
        edits = {r["version"]: self.bodies[int(r["id"])] for r in replies if "results" not in r}
        cells, at_version, versions = {}, {}, collections.defaultdict(list)
        for version in sorted(edits, key=stream_order):
            world = edits[version]["world"]
            row = cells[world] = bytearray(cells.get(world, b"\1" * LENGTH))
            for change in edits[version].get("changes", []):
                x, _, width, _ = change["rect"]
                row[x : x + width] = [change["terrain"]] * width
            at_version[world, version] = row
        by_id = {int(reply["id"]): reply for reply in replies}
        for entry_id, reply in sorted(by_id.items()):
            body = self.bodies[entry_id]
            seen = versions[body["world"]]
            if "results" not in reply:
                seen += [stream_order(reply["version"])] if entry_id in self.added else []
                continue
            assert not seen or stream_order(reply["version"]) >= seen[-1], "an edit was missed"
            row = at_version[body["world"], reply["version"]]
            start, goal = body["queries"][0]["from"][0], body["queries"][0]["to"][0]
            cost = sum(row[start : goal + 1]) - (row[start] + row[goal]) / 2
            assert reply["results"] == [{"status": "found", "cost": cost}] * len(body["queries"])
        return sum("results" in reply for reply in replies) + len(self.told)
