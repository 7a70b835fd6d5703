"""Kills, pauses and Redis restarts under load. PATHYARD_CHAOS=100 is the full run: that many
faults, with a thousand jobs for each."""

import os
import random
import signal

from harness import wait_until
from load import Game

FAULTS = int(os.environ.get("PATHYARD_CHAOS", 8))
JOBS_PER_FAULT = 1000 if "PATHYARD_CHAOS" in os.environ else 300
SETTINGS = ["--lease", "1s", "--checkpoint-after", "16KiB", "--reply-ttl", "1h"]


def test_no_job_is_lost_repeated_or_wrong(start_redis, start_worker):
    server = start_redis("--appendonly", "yes", "--appendfsync", "always")
    chance = random.Random(7)
    workers = [start_worker(server.url, arguments=SETTINGS) for _ in range(3)]
    game = Game(lambda: server.redis)
    game.add("edits", {"op": "partition.configure", "history_bytes": 100000})
    paused = []
    try:
        for fault in range(FAULTS):
            game.play(JOBS_PER_FAULT // 2)
            victim = chance.choice([worker for worker in workers if worker not in paused])
            # A burst gives it jobs to be holding.
            game.play_burst(JOBS_PER_FAULT // 2)
            if chance.random() < 0.5:
                victim.kill()
                workers[workers.index(victim)] = start_worker(server.url, arguments=SETTINGS)
            else:
                victim.process.send_signal(signal.SIGSTOP)
                paused.append(victim)
            if len(paused) == 2:
                paused.pop(0).process.send_signal(signal.SIGCONT)
            if fault % 16 == 5:
                server.stop()
                server.start()
    finally:
        for worker in paused:
            worker.process.send_signal(signal.SIGCONT)
    assert game.check() >= FAULTS * JOBS_PER_FAULT
    wait_until(lambda: server.redis.exists("pathyard:{main}:checkpoint"), "a checkpoint")
    assert server.redis.xlen("pathyard:{main}:dead") == 0
