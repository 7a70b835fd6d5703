"""Memory of the real program, with its default settings.

    memory.py PATHYARD forks MAP   10,000 forks with 10 edits each, 2,000 of them queried
    memory.py PATHYARD churn MAP   a million edits, and 100,000 forks made and deleted
"""

import contextlib
import json
import pathlib
import random
import subprocess
import sys
import tempfile

sys.dont_write_bytecode = True
sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "integration"))

from harness import Client, RedisServer, Worker, paint_edit, path_job  # noqa: E402


class Run:
    def __init__(self, client, worker, map_file):
        self.client, self.worker = client, worker
        self.rows = pathlib.Path(map_file).read_text().split()[7:]
        self.chance = random.Random(1)

    def free_cell(self):
        while True:
            x, y = self.chance.randrange(len(self.rows[0])), self.chance.randrange(len(self.rows))
            if self.rows[y][x] == ".":
                return [x, y]

    def fork_and_edit(self, world):
        walls = [paint_edit(world, [*self.free_cell(), 8, 8], 0) for _ in range(10)]
        return [{"op": "world.fork", "world": world, "from": "base"}, *walls]

    def query(self, world):
        return path_job(world, self.free_cell(), self.free_cell())

    def ask_all(self, stream, bodies):
        pipeline = self.client.redis.pipeline(transaction=False)
        for body in bodies:
            fields = {"client": self.client.name, "id": "1", "body": json.dumps(body)}
            pipeline.xadd(self.client.key(stream), fields)
        left = len(pipeline.execute())
        inbox = self.client.key(f"reply:{self.client.name}")
        while left:
            _, replies = self.client.redis.blmpop(60, 1, inbox, direction="LEFT", count=left)
            assert all(b'"status":"ok"' in reply for reply in replies)
            left -= len(replies)

    def worker_mib(self, field):
        status = pathlib.Path(f"/proc/{self.worker.process.pid}/status").read_text()
        return int(status.split(field)[1].split()[0]) >> 10

    def forks(self):
        for first in range(0, 10000, 100):
            names = map(str, range(first, first + 100))
            self.ask_all("edits", [edit for name in names for edit in self.fork_and_edit(name)])
        self.ask_all("jobs", [self.query(str(n)) for n in self.chance.sample(range(10000), 2000)])
        print(f"peak: {self.worker_mib('VmHWM:')} MiB")

    def churn(self):
        print("| Forks | Worker, MiB | Redis, MiB |\n|--:|--:|--:|")
        for first in range(0, 100000, 100):
            names = list(map(str, range(first, first + 100)))
            self.ask_all("edits", [edit for name in names for edit in self.fork_and_edit(name)])
            self.ask_all("jobs", [self.query(name) for name in names[:2]])
            self.ask_all("edits", [{"op": "world.delete", "world": name} for name in names])
            if (first + 100) % 10000 == 0:
                redis_mib = self.client.redis.info()["used_memory"] >> 20
                print(f"| {first + 100} | {self.worker_mib('VmRSS:')} | {redis_mib} |", flush=True)


def main():
    if len(sys.argv) != 4 or sys.argv[2] not in ("forks", "churn"):
        sys.exit(__doc__)
    program, name, map_file = pathlib.Path(sys.argv[1]).resolve(), *sys.argv[2:]
    with contextlib.ExitStack() as stack:
        folder = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = RedisServer(folder)
        stack.callback(server.stop)
        server.start()
        worker = Worker(program, server.url, folder / "worker.log", threads=None)
        stack.callback(worker.stop)
        subprocess.run([program, "load", "base", map_file, "--redis", server.url], check=True)
        getattr(Run(Client(server.redis), worker, map_file), name)()


main()
