"""Flow fields in Redis: their bytes, sharing, lifetime and budget."""

import struct

from harness import Client, paint_edit, wait_until


def field_job(world, *goals, **fields):
    return {"op": "field", "world": world, "queries": [{"to": goal} for goal in goals], **fields}


def writes(server):
    return server.redis.info("commandstats").get("cmdstat_psetex", {"calls": 0})["calls"]


def test_stored_bytes_are_the_region_row_by_row(server, client):
    client.create("w", 200, 150, origin=[-100, 10], fill=2)
    result = client.ok(field_job("w", [-99, 10], region=[-101, 10, 4, 2]))["results"][0]
    assert result["region"] == [-100, 10, 3, 2]
    assert server.redis.get(result["key"]) == bytes([0, 8, 4, 7, 6, 5])
    assert 0 < server.redis.pttl(result["key"]) <= result["ttl_ms"] == 30000

    result = client.ok(field_job("w", [-100, 10], format="cost", mode="exact"))["results"][0]
    costs = struct.unpack("<30000f", server.redis.get(result["key"]))
    assert costs[:3] == (0, 2, 4) and costs[149 * 200] == 298


def test_forks_and_other_workers_share_a_field_and_an_edit_does_not(server, start_worker):
    client = Client(server.redis)
    first = start_worker(server.url)
    client.create("w", 200, 150)
    client.ok({"op": "world.fork", "world": "fork", "from": "w"})
    reply = client.ok(field_job("w", *[[5, 5]] * 20))
    # A job that is started again finds the field of its own first run.
    assert reply["cache_hits"] in (19, 20) and writes(server) == 1
    first.stop()

    start_worker(server.url)
    shared = client.ok(field_job("fork", [5, 5]))
    assert (shared["cache_hits"], shared["results"][0]) == (1, reply["results"][0])
    assert writes(server) == 1

    client.ok(paint_edit("fork", [199, 149, 1, 1], 0))
    edited = client.ok(field_job("fork", [5, 5]))
    assert writes(server) == 2
    assert server.redis.get(edited["results"][0]["key"])[-1] == 255
    assert server.redis.get(shared["results"][0]["key"])[-1] != 255


def test_the_budget_refuses_and_then_frees_itself(server, client):
    client.ok({"op": "partition.configure", "field_bytes": 2500, "field_ttl_ms": 2000})
    client.create("w", 40, 25, changes=[{"do": "paint", "cells": [[9, 9]], "terrain": 0}])
    refusal = client.error(field_job("w", [0, 0], [1, 0], [2, 0]))
    assert refusal["code"] == "too_large" and "smaller region" in refusal["message"]

    results = client.ok(field_job("w", [0, 0], [1, 0], [9, 9], [-1, 0]))["results"]
    assert [result["status"] for result in results] == ["ok", "ok", "goal_blocked", "out_of_bounds"]
    assert client.error(field_job("w", [2, 0]))["code"] == "overloaded"
    assert client.ok(field_job("w", [2, 0], at=[[0, 0]]))["results"][0]["values"] == [0]
    wait_until(lambda: client.ask(field_job("w", [2, 0]))["status"] == "ok", "room for the field")


def test_the_deadline_holds_while_goals_are_checked(client):
    client.ok({"op": "partition.configure", "field_bytes": 0})
    door = {"do": "paint", "cells": [[0, 0]], "terrain": 1}
    client.create("w", 1000, 1000, fill=0, changes=[door])
    job = {"op": "field", "world": "w", "queries": [{"to": [500, 500], "within": 900}]}
    assert client.error(job)["code"] == "too_large"
    # The budget is only tested after the last goal, and each takes a search of the world.
    job["queries"] *= 10000
    assert client.error({**job, "deadline_ms": 500})["code"] == "expired"


def test_fields_never_fill_a_limited_redis(start_redis, start_worker):
    server = start_redis("--maxmemory", "8mb")
    start_worker(server.url)
    client = Client(server.redis)
    client.create("w", 500, 500)
    replies = [client.ask(field_job("w", [x, 0]), stream="bulk") for x in range(20)]
    assert replies[0]["status"] == "ok" and replies[-1]["error"]["code"] == "overloaded"
    assert client.cost("w") == 4


def test_round_numbers_reach_redis_as_integers(server, client):
    """Redis 7.2.0 to 7.2.4 would turn this size into 1e+8 if a script passed it as a number."""
    client.create("w")
    server.redis.zadd(client.key("fields"), {"expired:100000000": 1})
    server.redis.set(client.key("field-bytes"), 100000000)
    client.ok(field_job("w", [0, 0]))
    assert server.redis.get(client.key("field-bytes")) == b"15"
