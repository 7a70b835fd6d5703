"""`pathyard export`, and everything that reads its files."""

import itertools
import json
import pathlib
import random

import pytest

from harness import Client, paint_edit, path_job, wait_until, wall
from simulated import Simulation

FIXTURES = pathlib.Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def export(server, run):
    def run_export(*arguments, **options):
        return run("export", *arguments, "--redis", server.url, **options)

    return run_export


@pytest.fixture
def offline_cost(run):
    def cost(file):
        reply = json.loads(run("path", "--map", file, "0,0", "4,0", "--json"))
        return reply["results"][0]["cost"]

    return cost


def without_names(reply):
    return {key: value for key, value in reply.items() if key not in ("id", "world", "version")}


@pytest.mark.parametrize("grid", ["square", "odd-q"])
def test_an_exported_world_gives_the_same_answers(server, client, run, export, folder, grid):
    made = Simulation(random.Random(grid), grid)
    made.has_links = True
    body, data = made.create()
    body["changes"].append({"do": "area", "name": "threat", "rect": [*made.origin, 35, 9]})
    body["changes"][-1]["penalty"] = "data"
    client.ok(body, data + made.random.randbytes(35 * 9))
    assert "exported w at version" in export("w", "w.pathyard")
    assert "exported from w" in run("load", "copy", "w.pathyard", "--redis", server.url)
    queries = [{"from": made.cell(), "to": made.cell()} for _ in range(20)]
    for job in [{"op": "info"}, {"op": "terrain", "costs": True}, {"op": "path"}]:
        job.update(profile="unit", **({"queries": queries} if job["op"] == "path" else {}))
        answers = [without_names(client.ok({**job, "world": name})) for name in ("w", "copy")]
        assert answers[0] == answers[1]
    found = next(i for i, result in enumerate(answers[0]["results"]) if "path" in result)
    ends = [",".join(map(str, queries[found][end])) for end in ("from", "to")]
    offline = run("path", "--map", "w.pathyard", "--profile", "unit", "--json", *ends)
    assert json.loads(offline)["results"] == [answers[0]["results"][found]]


def test_the_advice_in_version_gone_can_be_followed(server, client, export, offline_cost):
    client.ok({"op": "partition.configure", "history_ms": 0})
    client.create("w")
    bad = client.ok(paint_edit("w", [2, 0, 1, 3], 5))["version"]
    client.ok(paint_edit("w", [2, 0, 1, 3], 1))
    client.ok({"op": "world.delete", "world": "w"})
    error = wait_until(lambda: client.ask(path_job("w", version=bad)).get("error"), "version_gone")
    assert error["code"] == "version_gone"
    command = error["message"].split("`")[1].split()
    assert command[:2] == ["pathyard", "export"]
    export(*command[2:])
    assert offline_cost("FILE") == 8
    assert "before it was deleted" in export("w", "other", status=1)


def test_a_trimmed_version_names_the_oldest_that_is_left(
    server, start_worker, export, offline_cost, folder
):
    worker = start_worker(server.url, arguments=["--checkpoint-after", "1KiB"])
    client = Client(server.redis)
    client.ok({"op": "partition.configure", "history_ms": 0})
    quiet = client.create("quiet")["version"]
    first = client.create("w")["version"]
    client.ok(paint_edit("w", [2, 0, 1, 3], 5))
    client.create("large", 64, 64, changes=[wall(0, 0, 1, 1)] * 40)
    worker.wait_for_log("wrote a checkpoint")
    (folder / "kept").write_text("an earlier file")
    refusal = export("w", "kept", "--version", first, status=1)
    assert "version_gone" in refusal and (folder / "kept").read_text() == "an earlier file"
    export("w", "oldest", "--version", refusal.split("--version ")[1].split(".")[0])
    assert offline_cost("oldest") == 8
    export("quiet", "unchanged", "--version", quiet)
    assert offline_cost("unchanged") == 4
    message = client.error(path_job("w", version=first))["message"]
    export("w", "reached", "--version", message.split("from ")[1].split()[0])
    assert offline_cost("reached") == 8


class OldLog:
    """A world whose edits are two minutes old, and workers that find a checkpoint due at 4 KiB."""

    def __init__(self, server, start_worker):
        self.client = Client(server.redis)
        self.times = itertools.count(1000 * (server.redis.time()[0] - 120))
        self.start = lambda: start_worker(server.url, arguments=["--checkpoint-after", "4KiB"])
        self.add({"op": "world.create", "world": "w", "width": 5, "height": 3, "fill": 1})

    def add(self, body, kib=0):
        fields = {"body": json.dumps(body).ljust(1024 * kib)}
        at = f"{next(self.times)}-0"
        return self.client.redis.xadd(self.client.key("edits"), fields, at).decode()

    def toll(self, terrain, kib):
        return self.add(paint_edit("w", [2, 0, 1, 3], terrain), kib)

    def start_holding(self):
        worker = self.start()
        worker.wait_for_log("took a checkpoint")
        return worker

    def checkpoint(self):
        return (self.client.redis.hget(self.client.key("state"), "checkpoint") or b"").decode()


@pytest.fixture
def log(server, start_worker):
    return OldLog(server, start_worker)


def test_a_version_from_minutes_ago_outlasts_a_checkpoint(log, export, offline_cost):
    held = log.toll(2, kib=5)
    worker = log.start_holding()
    old = log.toll(5, kib=0)
    log.toll(3, kib=40)
    worker.wait_for_log("wrote a checkpoint")
    assert log.checkpoint() == held
    assert log.client.error(path_job("w", version=old))["code"] == "version_gone"
    export("w", "old", "--version", old)
    assert offline_cost("old") == 8


def test_workers_that_stop_while_holding_a_checkpoint_do_not_let_the_log_grow(log):
    for _ in range(3):
        log.toll(2, kib=25)
        log.start_holding().stop()
    last = log.toll(5, kib=25)
    log.start().wait_for_log("wrote a checkpoint")
    assert log.checkpoint() == last


def test_a_held_checkpoint_does_not_bring_back_what_redis_lost(server, log):
    log.toll(2, kib=0)
    server.redis.save()
    log.toll(5, kib=5)
    worker = log.start_holding()
    server.stop()
    server.start()
    assert log.client.error(path_job("w"))["code"] == "version_lost"
    log.client.ok({"op": "world.edit", "world": "w", "accept_loss": True})
    log.client.ok({"op": "partition.configure", "history_ms": 0})
    log.client.ok(json.dumps({"op": "world.edit", "world": "w"}).ljust(5000), stream="edits")
    worker.wait_for_log("wrote a checkpoint")
    worker.stop()
    log.start()
    assert log.client.cost("w") == 5


def test_a_shorter_history_ends_the_holding(log):
    log.toll(5, kib=5)
    worker = log.start_holding()
    log.client.ok({"op": "partition.configure", "history_ms": 1000})
    worker.wait_for_log("wrote a checkpoint")
    worker.stop()
    log.start()
    assert log.client.cost("w") == 8
    assert log.client.ok({"op": "partition.configure"})["limits"]["history_ms"] == 1000


def test_a_worker_keeps_an_exported_world_of_its_settings(server, start_worker, folder):
    (folder / "settings.yaml").write_text(f"worlds:\n  - name: keep\n    file: {folder}/keep\n")
    (folder / "keep").write_bytes((FIXTURES / "exported-4.pathyard").read_bytes())
    arguments = ["--config", str(folder / "settings.yaml")]
    client = Client(server.redis)
    worker = start_worker(server.url, arguments=arguments)
    worker.wait_for_log("loaded a world")
    assert client.ok({"op": "info", "world": "keep"})["inactive"] == ["gate"]
    assert client.cost("keep") == 6  # through the cost layer
    worker.stop()
    (folder / "keep").write_bytes((FIXTURES / "exported-2.pathyard").read_bytes())
    start_worker(server.url, arguments=arguments).wait_for_log("replaced a world")
    assert client.cost("keep") == 8


def test_send_gives_its_data_to_an_import(server, client, run):
    importing = json.dumps({"op": "world.import", "world": "w"})
    run("send", importing, "--data", str(FIXTURES / "exported-2.pathyard"), "--redis", server.url)
    assert client.cost("w") == 8


def test_a_world_file_can_change_an_exported_world(folder, offline_cost):
    change = "{do: paint, rect: [2, 0, 1, 3], terrain: 2}"
    (folder / "fix.yaml").write_text(f"map: {FIXTURES}/exported-2.pathyard\nchanges: [{change}]\n")
    assert offline_cost("fix.yaml") == 5


def test_what_cannot_be_exported_or_read_is_refused(server, client, run, export, folder):
    client.create("w")
    client.create("other")
    assert "no such world" in export("nowhere", "f", status=1)
    assert "no such world at 5-0" in export("w", "f", "--version", "5-0", status=1)
    assert "later than" in export("w", "f", "--version", "99999999999999-0", status=1)
    assert "--version: expected" in export("w", "f", "--version", "yesterday", status=2)
    assert "cannot write" in export("w", "no/folder", status=1)
    assert not list(folder.glob("f*"))
    export("w", "f")
    whole = (folder / "f").read_bytes()
    (folder / "short").write_bytes(whole[:-3])
    run("save", "all", "--redis", server.url)
    for arguments, cause in [
        (["short"], "short: it is damaged or cut short"),
        (["all"], "it has 2 saved worlds"),
        (["f", "--grid", "odd-r"], "--grid (world file: grid) does not apply"),
        (["f", "--default", "1"], "does not apply"),
    ]:
        assert cause in run("load", "x", *arguments, "--dry-run", status=1)
    importing = {"op": "world.import", "world": "x"}
    assert client.error(importing)["message"].startswith("data: ")
    assert client.error(importing, whole[:-3])["code"] == "bad_request"
    assert client.error({**importing, "world": "w"}, whole)["code"] == "world_exists"
    client.ok({"op": "partition.configure", "max_side": 4})
    assert client.error(importing, whole)["code"] == "too_large"
