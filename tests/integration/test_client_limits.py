"""Requests that the C client's Redis cannot take."""

import re

import pytest
from harness import path_job, wait_until
from test_client import CREATE, cost, game, open_library, toll  # noqa: F401

# flake8: noqa: F811


def submit_world(game, name, kib):
    size = {"width": 1024, "height": kib}
    return game.submit(size, "world.create", name, data="\x01" * (kib * 1024))


def leave_room(server, size):
    server.redis.config_set("latency-tracking", "no")  # takes 25 KB at a command's first use
    server.redis.config_set("maxmemory", server.redis.info()["used_memory"] + size)


@pytest.mark.parametrize(
    "limit, advice",
    [
        ("maxmemory", "maxmemory"),
        ("proto-max-bulk-len", "proto-max-bulk-len"),
        ("client-query-buffer-limit", "client-query-buffer-limit"),
    ],
)
def test_an_edit_that_redis_never_takes_is_too_large(server, game, limit, advice):
    game.ok(CREATE)
    if limit == "maxmemory":
        leave_room(server, 1 << 20)
    else:
        server.redis.config_set(limit, 1 << 20)
    before, large = game.submit(toll(2)), submit_world(game, "large", 3000)
    after = game.submit(toll(3))
    assert game.wait(large)["error"] == "too_large"
    assert advice in game.wait(large)["json"]["error"]["message"]
    assert [game.wait(edit)["error"] for edit in (before, after)] == ["", ""]
    assert cost(game) == 6
    assert game.ask(path_job("large"))["error"] == "unknown_world"


def test_requests_that_fit_one_by_one_are_all_sent(server, game):
    game.ok(CREATE)
    server.redis.config_set("maxmemory", 1)
    changes = toll(2)["changes"] * 500
    jobs = [game.submit(path_job("w", changes=changes)) for _ in range(40)]
    wait_until(lambda: "OOM" in game.call("trouble"), "the refusal")
    leave_room(server, 400_000)
    assert {game.wait(job)["error"] for job in jobs} == {""}
    assert cost(game) == 4


def test_a_large_edit_waits_while_redis_takes_nothing(server, game):
    game.ok(CREATE)
    server.redis.config_set("maxmemory", 1)
    large = submit_world(game, "large", 500)

    def refusals():
        line = server.redis.info("errorstats").get("errorstat_OOM", 0)
        return int(re.search(r"\d+", str(line))[0])

    wait_until(lambda: refusals() >= 10, "more refusals than a too large request gets")
    server.redis.config_set("maxmemory", 0)
    assert game.wait(large)["error"] == ""
