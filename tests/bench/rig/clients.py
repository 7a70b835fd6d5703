"""The clients that make a load, and the quiet ones that measure what it does to others."""

import collections
import dataclasses
import itertools
import json
import math
import multiprocessing
import re
import socket
import threading
import time
from collections.abc import Iterator

import redis

from rig.terrain import Body

PREFIX = "pathyard:{main}:"
REDIS_FULL = "redis_full"  # the outcome of a request whose XADD was refused
OUTCOME = re.compile(rb'"status":"(ok)"|"code":"(\w+)"')


def outcome(reply: bytes) -> str:
    """`ok` or the error's code. Both come early in a reply, so it need not be parsed."""
    match = OUTCOME.search(reply)
    assert match, reply[:200]
    return (match[1] or match[2]).decode()


def stream_for(body: Body, job_stream: str = "jobs") -> str:
    return "edits" if "." in body["op"] else job_stream


def resp(*words: str) -> bytes:
    return b"".join(b"$%d\r\n%s\r\n" % (len(word), word.encode()) for word in words)


@dataclasses.dataclass
class Traffic:
    """Clients that send `bodies` in turn, as fast as `rate`, `window` and `total` allow."""

    name: str
    bodies: list[Body]
    stream: str = "jobs"  # for those bodies that are not edits
    rate: float = math.inf  # requests a second
    window: float = math.inf  # unanswered requests
    total: float = math.inf  # if given, all are sent, however long that takes
    delay: float = 0  # seconds before the first
    clients: int = 1  # the limits above are for all of them together
    reads: bool = True
    job_cpu: float | None = None  # seconds that one job takes on an otherwise idle worker


class Sender:
    """Plays one Traffic. It shares the CPUs with the worker, so its commands are prebuilt."""

    BATCH = 1000  # requests or replies in one round trip
    LISTS = 50  # reply lists polled in one round trip

    def __init__(self, traffic: Traffic, socket_path: str) -> None:
        self.traffic = traffic
        self.sent = 0
        self.last_reply = 0.0  # seconds into the run
        self.outcomes: collections.Counter[str] = collections.Counter()
        names = [f"{traffic.name}-{n}" for n in range(traffic.clients)]
        self._clients = itertools.cycle([resp("client", name) for name in names])
        self._lists = itertools.cycle([f"{PREFIX}reply:{name}" for name in names])
        self._commands = itertools.cycle([self._command(body) for body in traffic.bodies])
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(socket_path)
        self._input = self._socket.makefile("rb")

    def close(self) -> None:
        self._input.close()
        self._socket.close()

    @property
    def unanswered(self) -> int:
        return self.sent - self.outcomes.total()

    def is_done(self) -> bool:
        """Whether nothing is left to wait for, once the time for sending is over."""
        has_more = self.sent < self.traffic.total < math.inf
        return not has_more and not (self.traffic.reads and self.unanswered)

    def send(self, elapsed: float) -> None:
        """Sends what is due `elapsed` seconds into the run."""
        traffic = self.traffic
        if elapsed <= traffic.delay:
            return
        allowed = min(traffic.total, 1 + traffic.rate * (elapsed - traffic.delay))
        count = int(min(allowed - self.sent, traffic.window - self.unanswered, self.BATCH))
        parts: list[bytes] = []
        for _ in range(count):
            self.sent += 1
            parts += next(self._commands), next(self._clients), resp("id", str(self.sent))
        self._socket.sendall(b"".join(parts))
        for _ in range(count):
            line = self._input.readline()
            if line.startswith(b"-OOM"):
                self.outcomes[REDIS_FULL] += 1
            else:
                self._string(line)

    def read(self, elapsed: float) -> None:
        if self.traffic.reads and self.unanswered:
            if outcomes := [outcome(reply) for reply in self._pop_replies()]:
                self.outcomes.update(outcomes)
                self.last_reply = elapsed

    def _command(self, body: Body) -> bytes:
        """An XADD that lacks only its `client` and `id`."""
        key = PREFIX + stream_for(body, self.traffic.stream)
        return b"*9\r\n" + resp("XADD", key, "*", "body", json.dumps(body, separators=(",", ":")))

    def _pop_replies(self) -> Iterator[bytes]:
        keys = list(itertools.islice(self._lists, min(self.traffic.clients, self.LISTS)))
        pops = (b"*3\r\n" + resp("LPOP", key, str(self.BATCH)) for key in keys)
        self._socket.sendall(b"".join(pops))
        for _ in keys:
            for _ in range(int(self._input.readline()[1:])):
                yield self._string(self._input.readline())

    def _string(self, header: bytes) -> bytes:
        assert header.startswith(b"$"), header
        return self._input.read(int(header[1:]) + 2)


@dataclasses.dataclass
class Waits:
    seconds: list[float] = dataclasses.field(
        default_factory=list
    )  # until each round's last reply, or the run's end
    refused: int = 0  # by Redis or a worker, or never answered

    def ms(self, share: float) -> float:
        """The wait that this share of the rounds did not exceed."""
        ordered = sorted(self.seconds) or [math.nan]
        return 1000 * ordered[math.ceil(share * len(ordered)) - 1]


class QuietClient:
    """Sends the next of `rounds` every `period` seconds, from a process of its own.

    It does not wait for replies first, so a stall counts against every request that it delays.
    """

    def __init__(self, name: str, rounds: list[list[Body]], period: float, socket_path: str):
        self._name, self._rounds, self._period = name, rounds, period
        self._redis = redis.Redis(unix_socket_path=socket_path)
        self._pipe, self._child_pipe = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(target=self._run, daemon=True)
        self._process.start()

    def finish(self) -> Waits:
        self._pipe.send("stop")
        waits: Waits = self._pipe.recv()
        self._process.join()
        return waits

    def _run(self) -> None:
        replies: list[tuple[float, bytes]] = []
        threading.Thread(target=self._read, args=[replies], daemon=True).start()
        sent, accepted = 0, collections.Counter[float]()  # requests, by their round's time
        for bodies in itertools.cycle(self._rounds):
            if self._child_pipe.poll(self._period):
                break
            now = time.monotonic()
            sent += len(bodies)
            accepted[now] = sum(self._send(body, now) for body in bodies)
        give_up = time.monotonic() + 2
        while len(replies) < accepted.total() and time.monotonic() < give_up:
            time.sleep(0.01)
        arrivals = [(float(json.loads(reply)["id"]), at) for at, reply in replies[:]]
        unanswered = accepted - collections.Counter(began for began, _ in arrivals)
        ends = dict(arrivals) | dict.fromkeys(unanswered, give_up)
        answered = sum(outcome(reply) == "ok" for _, reply in replies)
        self._child_pipe.send(Waits([end - began for began, end in ends.items()], sent - answered))

    def _send(self, body: Body, now: float) -> bool:
        """The requests of a round share an id, which is the time at which it began."""
        fields = {"client": self._name, "id": now, "body": json.dumps(body)}
        try:
            return bool(self._redis.xadd(PREFIX + stream_for(body), fields))
        except redis.ResponseError:
            return False

    def _read(self, replies: list[tuple[float, bytes]]) -> None:
        while popped := self._redis.blpop(f"{PREFIX}reply:{self._name}"):
            replies.append((time.monotonic(), popped[1]))
