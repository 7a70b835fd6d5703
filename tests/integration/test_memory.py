"""`memory_limit`: jobs wait for room or are too large, edits go on, and the worker lives."""

import os
import pathlib
import random
import re
import resource
import signal

import pytest
from harness import Client, Worker, paint_edit, path_job, wall

MIB = 1 << 20
LIMIT = 64 * MIB


@pytest.fixture(scope="module")
def is_sanitized(program):
    """A sanitizer's own memory is not limited."""
    return re.search(rb"__[at]san_init", pathlib.Path(program).read_bytes()) is not None


@pytest.fixture
def builds_quickly(program):
    if b"__tsan_init" in pathlib.Path(program).read_bytes():
        pytest.skip("under ThreadSanitizer, filling the limit with builds takes minutes")


@pytest.fixture
def limited(server, start_worker, is_sanitized):
    worker = start_worker(server.url, arguments=["--memory-limit", str(LIMIT)])
    yield worker
    status = pathlib.Path(f"/proc/{worker.process.pid}/status").read_text()
    assert is_sanitized or int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 < LIMIT
    assert "level=error" not in worker.log()


def create_rough(client, world, side):
    """Every cell has a random cost, so the search structures take about 200 bytes a cell."""
    terrain = bytes(random.Random(side).choices(range(1, 10), k=side * side))
    client.ok({"op": "world.create", "world": world, "width": side, "height": side}, terrain)


def what_if(world, side, number):
    changes = [{"do": "profile", "name": "default", "costs": {"1": 2 + number}}]
    return path_job(world, (0, 0), (side - 1, side - 1), changes=changes)


def matrix(world, side, sources, targets):
    cells = random.Random(sources)
    ends = [[cells.randrange(side), cells.randrange(side)] for _ in range(sources + targets)]
    return {"op": "matrix", "world": world, "sources": ends[:sources], "targets": ends[sources:]}


def answer(reply):
    assert reply["status"] == "ok", reply
    return {key: value for key, value in reply.items() if key not in ("id", "version")}


@pytest.mark.usefixtures("builds_quickly")
def test_jobs_that_do_not_fit_together_get_the_same_answers(
    server, limited, start_redis, start_worker
):
    side = 192
    jobs = [what_if("rough", side, number) for number in range(8)]
    jobs += [matrix("open", 256, 100 + number, 1500) for number in range(4)]
    jobs += [path_job("rough", (0, 0), (9, number), 10000, output="cost") for number in range(2)]
    spare = start_redis()
    start_worker(spare.url)
    noisy, truth, quiet = Client(server.redis), Client(spare.redis), Client(server.redis)
    quiet.create("small")
    for client in noisy, truth:
        create_rough(client, "rough", side)
        client.create("open", 256, 256, changes=[wall(128, 0, 1, 200)])
    sent = [noisy.send(job) for job in jobs]
    for job, entry in zip(jobs, sent):
        assert quiet.cost("small") == 4
        quiet.ok(paint_edit("small", [0, 2, 5, 1], 1 + int(entry)))
        assert answer(noisy.wait(entry)) == answer(truth.ask(job))


@pytest.mark.usefixtures("builds_quickly")
def test_a_world_whose_structures_never_fit_spoils_nothing_else(server, limited):
    client = Client(server.redis)
    client.create("small")
    create_rough(client, "huge", 1024)
    sent = [client.send(path_job("huge", (0, 0), (1023, 1023))) for _ in range(2)]
    assert client.cost("small") == 4
    for entry in sent:
        error = client.wait(entry)["error"]
        assert error["code"] == "too_large" and "memory_limit" in error["message"]
    client.ok(paint_edit("huge", [0, 0, 5, 1], 1))
    assert client.cost("huge", mode="exact") == 4


def test_a_body_that_is_too_large_to_parse_is_not_called_invalid(server, limited):
    client = Client(server.redis)
    client.create("small")
    changes = [{"do": 0}] * 1000000
    error = client.error(path_job("small", changes=changes))
    assert error["code"] == "too_large" and "memory_limit" in error["message"]
    assert client.cost("small") == 4


def test_sighup_takes_up_a_new_limit(server, start_worker, folder):
    settings = folder / "pathyard.yaml"
    settings.write_text("memory_limit: 32MiB\n")
    worker = start_worker(server.url, arguments=["--config", str(settings)])
    client = Client(server.redis)
    client.create("small")
    job = path_job("small", count=100000, output="cost")
    assert client.error(job)["code"] == "too_large"
    settings.write_text("memory_limit: 512MiB\n")
    os.kill(worker.process.pid, signal.SIGHUP)
    worker.wait_for_log(f'memory_limit="{512 * MIB}"')
    assert len(client.ok(job)["results"]) == 100000


def test_the_default_limit_respects_the_address_space(server, program, folder, is_sanitized):
    if is_sanitized:
        pytest.skip("a sanitizer needs terabytes of addresses")
    script = folder / "limited"
    script.write_text(f'#!/bin/sh\nulimit -v {512 * 1024}\nexec "{program}" "$@"\n')
    script.chmod(0o755)
    worker = Worker(script, server.url, folder / "worker.log")
    try:
        worker.wait_for_log(f'memory_limit="{256 * MIB}"')
        client = Client(server.redis)
        create_rough(client, "rough", 256)
        for entry in [client.send(what_if("rough", 256, number)) for number in range(6)]:
            client.create("new", 1024, 1024, replace=True)
            answer(client.wait(entry))
    finally:
        worker.stop()


def test_edits_go_on_when_malloc_fails_below_the_limit(server, start_worker, is_sanitized):
    if is_sanitized:
        pytest.skip("a sanitizer needs terabytes of addresses")
    worker = start_worker(server.url, arguments=["--memory-limit", "8GiB"])
    client = Client(server.redis)
    create_rough(client, "rough", 256)
    answer(client.ask(what_if("rough", 256, 99)))
    status = pathlib.Path(f"/proc/{worker.process.pid}/status").read_text()
    data = int(re.search(r"VmData:\s*(\d+)", status)[1]) * 1024 + 64 * MIB
    resource.prlimit(worker.process.pid, resource.RLIMIT_DATA, (data, data))
    for entry in [client.send(what_if("rough", 256, number)) for number in range(10)]:
        create_rough(client, f"new-{entry}", 384)
        answer(client.wait(entry))
    assert "level=error" not in worker.log()
