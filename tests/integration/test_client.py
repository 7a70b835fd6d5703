"""The C client library and the example shard, against real workers."""

import contextlib
import errno
import json
import math
import pathlib
import re
import signal
import subprocess
import time

import pytest
from client_rig import Library, Proxy
from harness import PATIENCE, Client, jobs_in_hand, paint_edit, path_job, slow_job, wait_until
from test_topologies import BRISK, ROOT, cluster, migrate, nodes  # noqa: F401

OK, FOUND, UNREACHABLE, OUT_OF_BOUNDS = 1, 2, 4, 6
OUTSIDE, NO_WAY, ARRIVED, MOVE, LINK = range(5)
DURABLE = ["--appendonly", "yes", "--appendfsync", "always"]
CREATE = {"op": "world.create", "world": "w", "width": 5, "height": 1, "fill": 1}
EDITS, JOBS = "pathyard:{main}:edits", "pathyard:{main}:jobs"


@pytest.fixture
def open_library(program):
    with contextlib.ExitStack() as stack:

        def start(url, **options):
            driver = pathlib.Path(program).parent / "tests/integration/client_driver"
            return stack.enter_context(contextlib.closing(Library(driver, url, **options)))

        yield start


@pytest.fixture
def game(server, worker, open_library):
    return open_library(server.url)


@pytest.fixture
def proxy(server):
    with contextlib.closing(Proxy(server)) as started:
        yield started


def toll(terrain):
    """An edit after which the path across "w" costs 3 + terrain."""
    return paint_edit("w", [2, 0, 1, 1], terrain)


def cost(game):
    result = game.ask(path_job("w"))
    return result["error"] or result["answers"][0]["cost"]


def test_answers_are_typed_and_any_request_can_be_sent(game):
    stairs = {"do": "link", "name": "stairs", "from": [1, 0], "to": [3, 0], "cost": 7}
    walls = [{"do": "paint", "cells": [[2, 0], [2, 1]], "terrain": 0}, stairs]
    body = {"width": 5, "height": 2, "changes": walls}
    version = game.ok(body, "world.create", "w", data="\x01" * 10)["version"]

    paths = game.ok(op="path", world="w", trips=[(0, 0, 4, 0), (4, 0, 0, 0), (0, 0, 9, 9)])
    assert paths["version"] == version
    assert [answer["status"] for answer in paths["answers"]] == [FOUND, UNREACHABLE, OUT_OF_BOUNDS]
    found = paths["answers"][0]
    assert (found["cost"], found["links"]) == (9, [["stairs", 1]])
    assert found["points"] == [[0, 0], [1, 0], [3, 0], [4, 0]]
    reach = game.ok(op="reach", world="w", trips=[(0, 0, 4, 0), (4, 0, 0, 0)], bulk=True)
    assert [answer["yes"] for answer in reach["answers"]] == [1, 0]
    assert game.ok(op="sight", world="w", trips=[(0, 1, 4, 1)])["answers"][0]["cell"] == [2, 1]
    assert game.ok({"op": "info", "world": "w"})["json"]["links"] == ["stairs"]

    game.submit({**CREATE, "height": 3, "replace": True})
    plane = game.ok({"mode": "any_angle"}, "path", "w", trips=[(0, 0, 4, 2)])
    assert plane["answers"][0]["points"] == [[0.5, 0.5], [4.5, 2.5]]


def test_bad_requests_get_errors_and_spoil_nothing(game):
    assert game.submit() == -errno.EINVAL
    for body in ("{", "[]", "{}", '{"op":"path","nonsense":1}', '{"op":"world.edit"}'):
        result = game.ask(body)
        assert result["error"] == result["json"]["error"]["code"] == "bad_request"
    assert cost(game) == "unknown_world"
    game.submit(CREATE)
    game.submit({**toll(9), "if_version": "1-1"})
    assert cost(game) == 4


def test_fields_are_fetched_and_sampled(server, game, open_library):
    stairs = {"do": "link", "name": "stairs", "from": [-1, 7], "to": [1, 7], "cost": 3}
    wall = {"do": "paint", "cells": [[0, 7]], "terrain": 0}
    game.submit({**CREATE, "origin": [-2, 7], "changes": [wall, stairs]})
    for name in ("direction", "heading", "cost"):
        game.ok({"format": name}, "field", "w", goals=[(0, 7), (2, 7)])
        assert game.call("sample", 0, 1, 7)["kind"] == OUTSIDE
        row = [game.call("sample", 1, x, 7) for x in range(-3, 4)]
        link = MOVE if name == "cost" else LINK
        kinds = [flow["kind"] for flow in row]
        assert kinds == [OUTSIDE, MOVE, link, NO_WAY, MOVE, ARRIVED, OUTSIDE]
        if name == "cost":
            assert [flow["cost"] for flow in row[1:6]] == pytest.approx([5, 4, -1, 1, 0], abs=0.01)
        else:
            assert (row[1]["heading"], row[2]["next"]) == ([1, 0], [1, 7])

    game.submit({**CREATE, "width": 3, "height": 3, "replace": True})
    for name in ("direction", "heading"):
        game.ok({"format": name}, "field", "w", goals=[(1, 1)])
        for x, y in {(x, y) for x in range(3) for y in range(3)} - {(1, 1)}:
            towards = [(1 - part) / math.hypot(1 - x, 1 - y) for part in (x, y)]
            assert game.call("sample", 0, x, y)["heading"] == pytest.approx(towards, abs=0.05)
    small = open_library(server.url, max_bytes=8)
    assert small.ask(op="field", world="w", goals=[(1, 1)])["error"] == "too_large"
    assert cost(small) == 0


def test_world_coordinates(game):
    def ask(op, options, *numbers):
        return game.wait(game.call("submit_in_world", op, json.dumps(options), *numbers))

    wall = {"do": "paint", "rect": [4, 0, 1, 5], "terrain": 0}
    stairs = {"do": "link", "name": "stairs", "from": [0, 0], "to": [6, 0], "cost": 3}
    world = {**CREATE, "width": 9, "height": 5, "cell_size": 10, "offset": [100, 0]}
    game.ok({**world, "changes": [wall, stairs, {"do": "profile", "name": "wide", "size": 2}]})
    ends = [[100 + 20 / 3, 11.1], [131.5, 40]]
    assert ask("path", {}, *ends[0], *ends[1])["answers"][0]["points"] == ends
    assert ask("sight", {}, 105, 15, 185, 15)["answers"][0]["position"] == [145, 15]
    for bad in ("nan", "inf", "-inf", 1e300, -3e10):
        for op in ("reach", "path"):
            for pair in [(bad, 0, 105, 5), (105, 5, 105, bad)]:
                assert ask(op, {}, *pair)["json"]["results"] == [{"status": "out_of_bounds"}]
    assert ask("reach", {"coordinates": "cells"}, 0, 0, 0, 0)["error"] == "bad_request"

    ask("field", {}, 185, 5)
    assert game.call("sample_at", 101, 9)["next"] == [165, 5]
    assert game.call("sample_at", 172, 1) == dict(kind=MOVE, next=[185, 5], heading=[1, 0], cost=0)
    assert [game.call("sample_at", x, 5) for x in (99, "nan", "-inf", 1e300)] == [None] * 4
    ask("field", {"format": "cost", "profile": "wide"}, 110, 10)
    assert game.call("sample_at", 126, 14)["cost"] == pytest.approx(20, abs=0.01)

    game.ok({**world, "grid": "odd-r", "replace": True})
    ask("field", {}, 105, 8.66)
    flow = game.call("sample_at", 101, 1)
    assert flow["next"] + flow["heading"] == pytest.approx([105, 8.66, 0.5, 0.866], abs=0.001)


def test_limits_deadlines_and_cancelling_work_without_redis(folder, open_library):
    game = open_library(f"unix://{folder}/absent.sock", max_pending=2)
    first, late = game.submit(path_job("w")), game.submit(path_job("w", deadline_ms=1))
    assert game.submit(path_job("w")) == -errno.EAGAIN
    wait_until(lambda: game.call("readable"), "the descriptor")
    assert game.wait(late)["error"] == "expired"
    assert (game.call("readable"), game.call("wait", 0)) == (0, None)
    assert [game.call("cancel", request) for request in (first, first, late)] == [1, 0, 0]
    wait_until(lambda: "absent.sock" in game.call("trouble"), "the cause")


def test_a_cancelled_job_leaves_the_queue_and_an_edit_is_still_made(
    server, start_worker, open_library
):
    game = open_library(server.url)
    edit, job = game.submit(CREATE), game.submit(path_job("w"))
    wait_until(lambda: server.redis.xlen(JOBS), "the job")
    assert game.call("cancel", edit) and game.call("cancel", job)
    wait_until(lambda: not server.redis.xlen(JOBS), "its deletion")
    start_worker(server.url)
    unread = game.submit(path_job("w"))
    wait_until(lambda: game.call("readable"), "the descriptor")
    assert game.call("cancel", unread) and not game.call("readable")
    assert cost(game) == 4
    assert len(game.results) == 1


def test_replies_wait_in_redis_while_the_game_has_no_room(server, worker, open_library):
    game = open_library(server.url, max_bytes=20000)
    game.ok({**CREATE, "width": 2000})
    jobs = [game.submit(path_job("w", goal=(1999, 0), output="cells")) for _ in range(10)]
    wait_until(lambda: game.call("readable"), "the first")
    assert [len(game.wait(job)["answers"][0]["points"]) for job in jobs] == [2000] * 10


def test_an_overloaded_job_is_tried_again(server, game):
    game.submit({"op": "partition.configure", "field_bytes": 4000, "field_ttl_ms": 300})
    game.submit({**CREATE, "width": 60, "height": 60})
    for goal in [(0, 0), (1, 1)]:
        game.ok(op="field", world="w", goals=[goal])
        assert game.call("sample", 0, *goal)["kind"] == ARRIVED


@pytest.mark.parametrize("cue", [b"+OK\r\n+QUEUED", b'"status"'], ids=["xadd", "reply"])
def test_a_broken_connection_neither_repeats_nor_loses(proxy, worker, open_library, cue):
    game = open_library(proxy.url)
    for request in (CREATE, path_job("w")):
        proxy.cut_at(cue)
        game.ok(request)  # a second creation would be world_exists
        assert proxy.has_cut.is_set()
    assert cost(game) == 4
    threat = {"do": "area", "name": "threat", "rect": [2, 0, 1, 1], "penalty": "data"}
    proxy.cut_at(cue)
    assert game.ok(path_job("w", changes=[threat]), data="\x05")["answers"][0]["cost"] == 9
    assert proxy.has_cut.is_set()


def test_an_edit_in_doubt_for_too_long_is_reported(proxy, worker, open_library):
    game = open_library(proxy.url, once_ms=1)
    game.ok(CREATE)
    proxy.cut_at(b'"status"', stays_down=True)
    edit = game.submit(toll(5))
    assert proxy.has_cut.wait(PATIENCE)
    time.sleep(0.01)  # past once_ms
    proxy.stays_down = False
    assert game.wait(edit)["error"] == "outcome_unknown"
    assert cost(game) == "version_lost"
    assert game.call("accept", "w")
    assert cost(game) == 8


@pytest.mark.parametrize("kept", ["all", "some", "none", "flushed"])
def test_only_the_edits_that_redis_lost_are_made_again(server, worker, open_library, kept):
    game = open_library(server.url)
    game.ok(CREATE)
    game.ok(toll(2))
    if kept == "some":
        server.redis.save()
    for terrain in range(3, 10):
        game.submit(toll(terrain))
    assert cost(game) == 12
    if kept == "all":
        server.redis.save()
    if kept == "flushed":
        server.redis.flushall()
        assert cost(game) == 12
    else:
        server.stop()
        job = game.submit(path_job("w"))
        server.start()
        assert game.wait(job)["answers"][0]["cost"] == 12
    assert server.redis.xlen(EDITS) == 9


@pytest.mark.parametrize("cause", ["forgotten", "refused"])
def test_no_job_is_answered_on_a_world_that_lacks_an_edit(server, worker, open_library, cause):
    game = open_library(server.url, journal_bytes=1 if cause == "forgotten" else 0)
    game.ok(CREATE)
    server.redis.save()
    version = game.ok(toll(2))["version"]
    game.ok({**toll(5), "if_version": version})  # a replay of the first gets another version
    server.stop()
    server.start()
    assert cost(game) == "version_lost"
    game.submit(paint_edit("w", [0, 0, 1, 1], 1))
    assert cost(game) == "version_lost"
    game.submit({**CREATE, "replace": True})
    assert cost(game) == 4


def test_a_repeated_token_does_not_hide_a_loss(server, game):
    game.ok({**CREATE, "once": "mine"})
    server.redis.save()
    game.ok(toll(5))
    game.ok({**CREATE, "once": "mine"})
    server.stop()
    server.start()
    assert cost(game) == 8


def test_a_full_redis_delays_requests_and_keeps_their_order(server, game):
    game.ok(CREATE)
    server.redis.config_set("maxmemory", 1)
    game.submit(toll(5))
    job = game.submit(path_job("w"))
    wait_until(lambda: "OOM" in game.call("trouble"), "the refusal")
    time.sleep(0.7)  # so that the worker reads that limit too
    server.redis.config_set("maxmemory", 0)
    assert game.wait(job)["answers"][0]["cost"] == 8
    wait_until(lambda: not game.call("trouble"), "good news")


def test_the_manuals_acl_is_enough(start_redis, start_worker, open_library):
    server = start_redis()
    manual = (ROOT / "docs/client.md").read_text()
    rules = re.search(r"^ACL SETUSER (.*?)\n(?!  )", manual, re.M | re.S).group(1).split()
    server.redis.execute_command("ACL SETUSER", *rules)
    game = open_library(f"unix://{rules[0]}:PASSWORD@{server.socket}")
    job = game.submit(path_job("w"))
    wait_until(lambda: server.redis.xlen(JOBS), "the job")
    game.call("cancel", job)
    start_worker(server.url)
    game.submit(CREATE)
    game.ok(op="field", world="w", goals=[(0, 0)])
    assert server.redis.acl_log() == []


def test_it_follows_a_slot_in_a_cluster(nodes, start_worker, open_library):  # noqa: F811
    start_worker(nodes[0].url, partitions=["a"], arguments=BRISK)
    game = open_library(nodes[0].url, partition="a")
    game.ok(CREATE)
    jobs = [game.submit(path_job("w")) for _ in range(200)]
    migrate(cluster(nodes[0], "KEYSLOT", "a"), nodes[2], nodes[1], nodes)
    game.submit(toll(5))
    assert cost(game) == 8
    assert not any(game.wait(job)["error"] for job in jobs)


def test_it_follows_sentinel_and_restores_what_the_replica_lacks(
    start_redis, start_worker, open_library
):
    old, new = start_redis(tcp=True), start_redis(tcp=True)
    watch = f"sentinel monitor games 127.0.0.1 {old.port} 1\n"
    sentinel = start_redis("--sentinel", tcp=True, config=watch)
    start_worker(old.url)
    start_worker(new.url)
    game = open_library(f"redis+sentinel://127.0.0.1:{sentinel.port}/games")
    game.submit(CREATE)
    game.ok(toll(5))
    sentinel.redis.sentinel_remove("games")
    sentinel.redis.sentinel_monitor("games", "127.0.0.1", new.port, 1)
    wait_until(lambda: new.redis.xlen(EDITS) == 2, "the edits to follow")
    assert cost(game) == 8


@pytest.mark.parametrize("arguments", [DURABLE, []], ids=["with_data", "without"])
def test_the_example_shard_keeps_its_tick_and_loses_no_answer(
    program, folder, start_redis, start_worker, arguments
):
    server = start_redis(*arguments)
    doomed = start_worker(server.url, arguments=BRISK)
    log = folder / "shard.log"

    def latest():
        """Tick, asked, answered and failed."""
        reports = re.findall(
            r"tick (\d+): asked (\d+), answered (\d+), failed (\d+);", log.read_text()
        )
        return [int(number) for number in reports[-1]] if reports else [0] * 4

    def wait_for_rise(column, amount):
        goal = latest()[column] + amount
        wait_until(lambda: latest()[column] >= goal, "the shard")

    with open(log, "w") as output:
        command = [pathlib.Path(program).parent / "examples/shard", server.url]
        shard = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        wait_for_rise(2, 9)
        other = Client(server.redis)
        other.send({**slow_job(other), "deadline_ms": 1000})
        wait_until(lambda: jobs_in_hand(other), "a busy worker")
        doomed.kill()
        wait_until(lambda: server.redis.xlen(JOBS) > 1, "jobs that no worker takes")
        server.process.send_signal(signal.SIGSTOP)  # silent, which is worse than gone
        wait_for_rise(0, 25)
        server.stop()
        wait_for_rise(0, 25)
        server.start()
        start_worker(server.url, arguments=BRISK)
        wait_for_rise(2, 16)
        shard.send_signal(signal.SIGINT)
        assert shard.wait(PATIENCE) == 0, log.read_text()
    finally:
        shard.kill()
        shard.wait()
    _, asked, answered, failed = latest()
    assert (answered, failed) == (asked, 0)
