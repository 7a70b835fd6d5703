"""The C client behind client_driver.c, and a proxy that breaks its connections on cue."""

import contextlib
import json
import select
import socket
import subprocess
import threading

from harness import PATIENCE


class Library:
    def __init__(self, driver, url, partition="main", **limits):
        names = ("max_pending", "max_bytes", "journal_bytes", "once_ms", "timeout_ms")
        command = [driver, url, partition, *(str(limits.get(name, 0)) for name in names)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        self.results = {}

    def call(self, *words):
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def submit(
        self, body="", op="", world="", data="", bulk=False, trips=(), goals=(), partition=""
    ):
        """Gives the request's ID, or minus errno."""
        text = json.dumps(body) if isinstance(body, dict) else body
        kind = "trips" if trips else "goals" if goals else ""
        numbers = [number for query in trips or goals for number in query]
        count = len(trips or goals)
        return self.call(
            "submit", op, world, text, data, int(bulk), kind, count, *numbers, partition
        )

    def wait(self, request):
        assert request > 0
        while request not in self.results:
            result = self.call("wait", PATIENCE * 1000)
            assert result, f"no result came: {self.call('trouble')}"
            assert result["id"] not in self.results, "a request got two results"
            self.results[result["id"]] = result
        return self.results[request]

    def ask(self, *arguments, **fields):
        return self.wait(self.submit(*arguments, **fields))

    def ok(self, *arguments, **fields):
        result = self.ask(*arguments, **fields)
        assert not result["error"], result
        return result

    def close(self):
        """Its exit status is how sanitizers report, and the library must print nothing."""
        try:
            assert self.process.communicate(timeout=PATIENCE) == ("", "")
            assert self.process.returncode == 0
        finally:
            self.process.kill()


class Proxy:
    """Relays a unix socket to a RedisServer's. After `cut_at(text)`, the next piece from Redis
    that has the text is dropped, and so is its connection."""

    def __init__(self, server):
        self.target = server.socket
        self.url = f"unix://{server.socket}.proxy"
        self.listener = socket.create_server(f"{server.socket}.proxy", family=socket.AF_UNIX)
        self.cue = None
        self.stays_down = False
        self.has_cut = threading.Event()
        self.is_closing = False
        self.peers = {}
        self.thread = threading.Thread(target=self._relay)
        self.thread.start()

    def cut_at(self, text, stays_down=False):
        self.has_cut.clear()
        self.stays_down = stays_down
        self.cue = text

    def close(self):
        self.is_closing = True
        self.thread.join()
        for end in [self.listener, *self.peers]:
            end.close()

    def _accept(self):
        game, _ = self.listener.accept()
        if self.stays_down and self.has_cut.is_set():
            game.close()
            return
        redis = socket.socket(socket.AF_UNIX)
        redis.connect(self.target)
        self.peers.update({game: redis, redis: game})

    def _pass_on(self, source):
        with contextlib.suppress(OSError):
            piece = source.recv(1 << 20)
            if self.cue and self.cue in piece and source.getpeername() == self.target:
                self.cue = None
                self.has_cut.set()
            elif piece:
                self.peers[source].sendall(piece)
                return
        for end in (source, self.peers[source]):
            del self.peers[end]
            end.close()

    def _relay(self):
        while not self.is_closing:
            for source in select.select([self.listener, *self.peers], [], [], 0.02)[0]:
                if source is self.listener:
                    self._accept()
                elif source in self.peers:
                    self._pass_on(source)
