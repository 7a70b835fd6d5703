"""Workers are added, drained, killed and paused, and Redis restarts, while a game edits and asks
about many instances. Every such fault to a worker moves some of them to another home.

PATHYARD_CHAOS=100 is the full run: that many faults, with a thousand jobs for each."""

import os
import random
import signal

from harness import PATIENCE, free_port, read_metric, wait_until
from load import Game

FAULTS = int(os.environ.get("PATHYARD_CHAOS", 8))
JOBS_PER_FAULT = 1000 if "PATHYARD_CHAOS" in os.environ else 200
SETTINGS = ["--lease", "1s", "--checkpoint-after", "16KiB", "--reply-ttl", "1h"]
MIN_RUNNING = 3


class Fleet:
    def __init__(self, url, start_worker):
        self.url, self.start_worker = url, start_worker
        self.running = {}  # worker -> its HTTP port
        self.paused = {}  # likewise
        self.drained = []

    def add(self):
        port = free_port()
        arguments = [*SETTINGS, "--http", f"127.0.0.1:{port}"]
        self.running[self.start_worker(self.url, arguments=arguments)] = port

    def top_up(self):
        while len(self.running) < MIN_RUNNING:
            self.add()

    def kill(self, worker):
        del self.running[worker]
        worker.kill()

    def drain(self, worker):
        del self.running[worker]
        worker.process.terminate()
        self.drained.append(worker)

    def pause(self, worker):
        """It stays paused until the next one is."""
        worker.process.send_signal(signal.SIGSTOP)
        self.resume()
        self.paused[worker] = self.running.pop(worker)

    def resume(self):
        for worker in self.paused:
            worker.process.send_signal(signal.SIGCONT)
        self.running.update(self.paused)
        self.paused.clear()

    def handed_over(self):
        """How many jobs the running workers have handed over to others."""

        def count(port):
            try:
                return read_metric(port, "jobs_handed_over_total")
            except ConnectionRefusedError:  # it has only just started
                return 0

        return sum(map(count, self.running.values()))


def play_until_jobs_are_handed_over(game, fleet):
    before = fleet.handed_over()
    game.play(JOBS_PER_FAULT // 2)
    wait_until(lambda: fleet.handed_over() > before or game.play(5), "a job to be handed over")


def test_no_job_is_lost_repeated_or_wrong_while_worlds_change_homes(start_redis, start_worker):
    server = start_redis("--appendonly", "yes", "--appendfsync", "always")
    chance = random.Random(7)
    fleet = Fleet(server.url, start_worker)
    fleet.top_up()
    game = Game(lambda: server.redis, worlds=100, edit_share=0.5)
    game.add("edits", {"op": "partition.configure", "history_bytes": 100000})
    faults = [fleet.kill, fleet.drain, fleet.pause, lambda _: fleet.add()]
    try:
        for number in range(FAULTS):
            if number % len(faults) == 0:
                chance.shuffle(faults)
            play_until_jobs_are_handed_over(game, fleet)
            # A burst gives the worker jobs to be holding, and others that wait for it.
            game.play_burst(JOBS_PER_FAULT // 2)
            faults[number % len(faults)](chance.choice(list(fleet.running)))
            fleet.top_up()
            if number % 15 == 5:
                server.stop()
                server.start()
        # Nothing may wait for the worker that is still paused.
        assert game.check() >= FAULTS * JOBS_PER_FAULT
    finally:
        fleet.resume()
    # Nor may it answer anything again, now that it is back.
    play_until_jobs_are_handed_over(game, fleet)
    game.check()
    for worker in fleet.drained:
        assert worker.process.wait(PATIENCE) == 0, worker.log()
    wait_until(lambda: server.redis.exists("pathyard:{main}:checkpoint"), "a checkpoint")
    assert server.redis.xlen("pathyard:{main}:dead") == 0
