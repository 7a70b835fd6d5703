"""A private Redis, worker processes and a protocol client, for tests of the real program."""

import contextlib
import http.client
import itertools
import json
import os
import re
import socket
import subprocess
import time
import uuid

import redis

REDIS_SERVER = os.environ.get("PATHYARD_REDIS_SERVER", "redis-server")
PATIENCE = 120  # seconds; only a failing test waits this long


def wait_until(condition, what):
    """Polls until `condition` returns something true, and returns that."""
    give_up = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < give_up, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def http_get(port, page):
    """The status and text of a page of the worker that has `--http 127.0.0.1:PORT`."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE)) as worker:
        worker.request("GET", page)
        response = worker.getresponse()
        return response.status, response.read().decode()


def read_metric(port, name):
    """The sum of `pathyard_NAME` over its labels, which is 0 if the worker does not list it."""
    pattern = rf"^pathyard_{name}(?:{{.*}})? (\S+)$"
    return sum(map(float, re.findall(pattern, http_get(port, "/metrics")[1], re.MULTILINE)))


def clean_environment():
    """This process's environment without the developer's own Pathyard settings."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PATHYARD_")}


class RedisServer:
    """A redis-server on a unix socket in `folder` and, with `tcp`, on a free loopback port."""

    def __init__(self, folder, *arguments, tcp=False, password=None, config=""):
        self.folder = folder
        self.socket = str(folder / "redis.sock")
        self.port = free_port() if tcp else 0
        self.url = f"redis://127.0.0.1:{self.port}" if tcp else f"unix://{self.socket}"
        self.arguments = [*arguments, *(["--requirepass", password] if password else [])]
        self.redis = redis.Redis(unix_socket_path=self.socket, password=password)
        self.process = None
        (folder / "redis.conf").write_text(config)

    def start(self):
        command = [REDIS_SERVER, self.folder / "redis.conf", "--bind", "127.0.0.1"]
        command += ["--port", str(self.port), "--save", ""]
        command += ["--unixsocket", self.socket, "--dir", str(self.folder), *self.arguments]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(self._answers, "Redis to start")

    def stop(self):
        """Kills it: whatever was not saved is lost."""
        if self.process:
            self.process.kill()
            self.process.wait()
        self.redis.connection_pool.disconnect()

    def _answers(self):
        assert self.process.poll() is None, "redis-server exited"
        try:
            return self.redis.ping()
        except redis.ConnectionError:
            return False


class Worker:
    """One `pathyard serve` process. Without a `url`, it runs the embedded Redis."""

    def __init__(
        self, program, url, log_path, threads=2, partitions=(), arguments=(), environment=()
    ):
        command = [program, "serve", *(["--redis", url] if url else ["--embedded"]), *arguments]
        environment = {**clean_environment(), **dict(environment)}
        if threads:
            command += ["--threads", str(threads)]
        for partition in partitions:
            command += ["--partition", partition]
        self.log_path = log_path
        self.stopped = False
        with open(log_path, "wb") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=log_path.parent, env=environment
            )

    def log(self):
        return self.log_path.read_text(errors="replace")

    def wait_for_log(self, text, count=1):
        wait_until(lambda: self.log().count(text) >= count, f"{text!r} in the log")

    def stop(self, expect=0):
        """Asks it to stop and checks its exit status, which is how sanitizers report."""
        if self.stopped:
            return
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == expect, self.log()
        finally:
            self.kill()

    def kill(self):
        self.stopped = True
        self.process.kill()
        self.process.wait()


class Client:
    """A game's side of the protocol. It fails the test if an entry is answered twice."""

    def __init__(self, connection, partition="main"):
        self.redis = connection
        self.partition = partition
        self.name = f"test-{uuid.uuid4().hex}"
        self.versions = {}  # id -> the entry's stream ID
        self._ids = itertools.count(1)
        self._replies = {}

    def key(self, name):
        return f"pathyard:{{{self.partition}}}:{name}"

    def send(self, body, data=None, stream=None):
        """Adds an entry and returns its id. `body` is a dict, or text to send as it is."""
        if isinstance(body, dict):
            stream = stream or ("edits" if "." in str(body.get("op")) else "jobs")
            body = json.dumps(body)
        entry_id = str(next(self._ids))
        fields = {"client": self.name, "id": entry_id, "body": body}
        if data is not None:
            fields["data"] = data
        self.versions[entry_id] = self.redis.xadd(self.key(stream or "jobs"), fields).decode()
        return entry_id

    def next_reply(self):
        popped = self.redis.blpop(self.key(f"reply:{self.name}"), PATIENCE)
        assert popped, "no reply came"
        reply = json.loads(popped[1])
        assert reply["id"] not in self._replies, f"{reply['id']} was answered twice"
        self._replies[reply["id"]] = reply
        return reply

    def wait(self, entry_id):
        while entry_id not in self._replies:
            self.next_reply()
        return self._replies[entry_id]

    def ask(self, body, data=None, stream=None):
        return self.wait(self.send(body, data, stream))

    def ok(self, body, data=None, stream=None):
        reply = self.ask(body, data, stream)
        assert reply["status"] == "ok", reply
        return reply

    def error(self, body, data=None, stream=None):
        reply = self.ask(body, data, stream)
        assert reply["status"] == "error", reply
        return reply["error"]

    def unread(self):
        return self.redis.llen(self.key(f"reply:{self.name}"))

    def create(self, world, width=5, height=3, **fields):
        body = {"op": "world.create", "world": world, "width": width, "height": height, "fill": 1}
        return self.ok({**body, **fields})

    def cost(self, world, start=(0, 0), goal=(4, 0), **fields):
        """The cost of a path, or the result's status if it has none."""
        result = self.ok(path_job(world, start, goal, **fields))["results"][0]
        return result.get("cost", result["status"])


def path_job(world, start=(0, 0), goal=(4, 0), count=1, **fields):
    return {
        "op": "path",
        "world": world,
        "queries": [{"from": start, "to": goal}] * count,
        **fields,
    }


def wall(*rect):
    return {"do": "paint", "rect": rect, "terrain": 0}


def paint_edit(world, rect, terrain, **fields):
    changes = [{"do": "paint", "rect": rect, "terrain": terrain}]
    return {"op": "world.edit", "world": world, "changes": changes, **fields}


def slow_job(client, count=20000):
    """Creates a world, and returns a job on it that runs until it is stopped or, with a small
    count, for a while. Each query is A* over most of the world: one costly cell rules out jumps,
    and the many links whose costs a sweep would round rule out sweeping."""
    link = {"do": "link", "cost": 9.0001}
    links = [{**link, "name": f"l{y}", "from": [0, y], "to": [0, y + 1]} for y in range(40)]
    costly = {"do": "paint", "rect": [399, 399, 1, 1], "terrain": 2}
    client.create("slow", 400, 400, changes=[wall(200, 0, 1, 399), costly, *links], replace=True)
    return path_job("slow", (199, 0), (201, 0), count, mode="exact", output="cost")


def jobs_in_hand(client, stream="jobs"):
    return client.redis.xpending(client.key(stream), "workers")["pending"]
