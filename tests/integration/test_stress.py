"""`pathyard stress`."""

import json
import signal
import subprocess

import pytest
from harness import PATIENCE, clean_environment, wait_until

SMALL = ["--size", "64", "--batch", "2"]


def worlds_of(client):
    return client.ok({"op": "worlds"})["worlds"]


@pytest.fixture
def start_stress(program, server):
    """start_stress(*flags) gives a process that will print a report as JSON."""
    started = []

    def start(*flags):
        command = [program, "stress", "--json", "--redis", server.url, *SMALL, *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, env=clean_environment(), text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def report_of(process, status=0):
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, errors
    return json.loads(output)


def test_64_shards_on_a_simulated_world_that_is_gone_afterwards(start_stress, client):
    report = report_of(start_stress("--shards", "64", "--requests", "600"))
    assert (report["all"]["ok"], report["errors"], report["interrupted"]) == (600, {}, False)
    assert list(report["kinds"]) == ["path", "reach", "field", "edit"]
    assert sum(row["ok"] for row in report["kinds"].values()) == 600
    for row in report["kinds"].values():
        assert 0 < row["p50_ms"] <= row["p90_ms"] <= row["p99_ms"] <= row["max_ms"]
    assert worlds_of(client) == []


def test_a_named_world_is_only_read(run, server, client):
    client.create("keep", 40, 30, origin=[-70, 9], changes=[{"do": "profile", "name": "ram"}])
    before = worlds_of(client)
    flags = ["--requests", 60, "--rate", 2000, "--mix", "edit=2,field=1", "--profile", "ram"]
    title, _, *rows = run("stress", "keep", *flags, "--redis", server.url).splitlines()
    assert title.startswith("keep, 40 x 30; 4 shards")
    assert [row.split()[0] for row in rows] == ["field", "edit", "all"]
    assert rows[-1].split()[1:3] == ["60", "0"]
    assert "unknown_world" in run("stress", "gone", "--redis", server.url, status=1)
    assert "unknown_profile" in run("stress", "--profile", "x", "--redis", server.url, status=1)
    assert worlds_of(client) == before


def test_errors_are_counted_by_code(start_stress, client):
    client.ok({"op": "partition.configure", "max_changes": 0})
    report = report_of(start_stress("--requests", "40", "--mix", "path=1,edit=1"), status=1)
    path, edit = report["kinds"].values()
    assert report["errors"] == {"too_large": 40 - path["ok"]}
    assert (edit["ok"], edit["errors"], edit["p50_ms"]) == (0, 40 - path["ok"], None)


def test_a_rate_that_is_out_of_reach_is_owned_up_to(start_stress, worker):
    report = report_of(start_stress("--rate", "1e7", "--duration", "0.1"))
    assert report["unsent"] > 0 and report["unsent"] + report["all"]["ok"] == 1_000_000


def test_ctrl_c_reports_and_cleans_up(start_stress, client):
    process = start_stress("--rate", "100", "--duration", "600")
    assert "requests a second, p99" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert report_of(process)["interrupted"]
    assert worlds_of(client) == []


def test_losing_redis_ends_the_run_with_a_report(start_stress, server, client, worker):
    process = start_stress("--mix", "edit=1", "--rate", "500", "--duration", "600")
    wait_until(lambda: server.redis.xlen(client.key("edits")) > 10, "the first edits")
    worker.stop()
    server.stop()
    assert report_of(process, status=1)["errors"]["connection"] > 0


def test_mistakes_in_the_flags(run, server):
    for flags, complaint in [
        ("--mix walk=1", "--mix: expected"),
        ("--mix path=0", "--mix: expected"),
        ("--mix path=1,", "--mix: expected"),
        ("--shards 2.5", "--shards: expected a whole number from 1 to 1000"),
        ("--shards 500", "times --in-flight"),
        ("--rate fast", "--rate: expected requests a second"),
        ("keep --size 64", "--size is for a simulated world"),
    ]:
        assert complaint in run("stress", *flags.split(), "--redis", server.url, status=2)
