"""Jobs go to their world's home worker, and other workers help it or take over."""

import re
import signal
import urllib.request

import pytest

from harness import Client, free_port, paint_edit, path_job, slow_job, wait_until

WORLDS = [f"instance-{number}" for number in range(24)]


class Fleet:
    def __init__(self, server, start_worker, count):
        self.client = Client(server.redis)
        self.ports = [free_port() for _ in range(count)]
        self.workers = [
            start_worker(server.url, arguments=["--http", f"127.0.0.1:{port}", "--lease", "2m"])
            for port in self.ports
        ]
        self.client.create("base", 40, 40)
        for world in WORLDS:
            self.client.ok({"op": "world.fork", "world": world, "from": "base"})
        self.edits = 0
        self._wait_for_homes(count)

    def metric(self, name):
        """Its value on each worker."""
        pages = [urllib.request.urlopen(f"http://127.0.0.1:{p}/metrics").read() for p in self.ports]
        pattern = rb"^pathyard_%s(?:{.*})? (\S+)" % name.encode()
        return [sum(map(float, re.findall(pattern, page, re.MULTILINE))) for page in pages]

    def edit_and_ask(self, worlds):
        """Gives each world a new cost, and checks that the job right behind the edit sees it."""
        for world in worlds:
            self.edits += 1
            cost, row = 2 + self.edits % 200, 1 + self.edits // 200 % 39
            self.client.send(paint_edit(world, [0, 0, 40, 40], 0))
            self.client.send(paint_edit(world, [0, row, 5, 1], cost))
            assert self.client.cost(world, (0, row), (4, row)) == 4 * cost

    def _wait_for_homes(self, count):
        def all_hand_over():
            self.edit_and_ask(WORLDS)
            return all(self.metric("jobs_handed_over_total"))

        wait_until(all_hand_over, "every worker to know of the others")


@pytest.fixture
def pair(server, start_worker):
    return Fleet(server, start_worker, 2)


def test_an_edited_world_is_repaired_by_one_worker(pair):
    for world in WORLDS[:4]:
        builds, helped = pair.metric("cache_builds_total"), pair.metric("jobs_helped_total")
        pair.edit_and_ask([world] * 8)
        builders = sum(now > was for now, was in zip(pair.metric("cache_builds_total"), builds))
        assert builders == 1 or pair.metric("jobs_helped_total") != helped


def test_a_popular_world_comes_to_be_served_by_every_worker(pair):
    def stays_where_it_is_fetched():
        handed = pair.metric("jobs_handed_over_total")
        for sent in [pair.client.send(path_job("base")) for _ in range(200)]:
            assert pair.client.wait(sent)["results"][0]["cost"] == 4
        return pair.metric("jobs_handed_over_total") == handed

    wait_until(stays_where_it_is_fetched, "both workers to have the world")


def test_a_killed_home_does_not_keep_its_jobs_for_its_lease(pair):
    pair.workers[1].kill()
    del pair.ports[1]
    pair.edit_and_ask(WORLDS[:10])
    wait_until(
        lambda: pair.edit_and_ask(WORLDS[10:14]) or pair.metric("jobs_helped_total")[0], "help"
    )


def test_a_home_that_stops_leaves_nothing_behind(pair):
    pair.workers[1].process.send_signal(signal.SIGTERM)
    pair.edit_and_ask(WORLDS)
    pair.workers[1].stop()
    pair.edit_and_ask(WORLDS)
    pair.workers[0].stop()
    assert pair.client.redis.keys(pair.client.key("jobs:*")) == []


def test_an_idle_worker_helps_a_home_that_is_too_busy(pair):
    job = slow_job(pair.client, 2)
    helped = sum(pair.metric("jobs_helped_total"))
    sent = []

    def is_helped():
        for _ in range(20):
            pair.client.send(paint_edit("slow", [0, 300, 1, 1], 2 + len(sent) % 200))
            sent.append(pair.client.send(job))
        return sum(pair.metric("jobs_helped_total")) > helped

    wait_until(is_helped, "the other worker to help")
    pair.client.redis.xdel(pair.client.key("jobs"), *[pair.client.versions[i] for i in sent[4:]])
    assert {pair.client.wait(each)["status"] for each in sent[:4]} == {"ok"}
