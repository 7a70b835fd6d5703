"""The command line, as a user types it."""

import json
import os
import signal
import struct
import subprocess

import pytest
import redis
from harness import PATIENCE, Client, clean_environment, paint_edit, wait_until

MAP = "type octile\nheight 3\nwidth 5\nmap\n..@..\n..@@.\n.....\n"


@pytest.fixture
def keep(folder):
    (folder / "keep.map").write_text(MAP)
    return "keep.map"


def test_help_and_misuse(run):
    assert run("--version").startswith("pathyard 0.")
    assert "--cache-size SIZE" in run("serve", "--help")
    assert 'did you mean "serve"' in run("sevre", status=2)
    assert "did you mean --threads" in run("serve", "--thread", "2", status=2)
    assert "--threads: expected a whole number" in run("serve", "--threads=many", status=2)
    assert "expected a cell as X,Y" in run("path", "--map", "m", "1;2", "3,4", status=2)
    assert "expected seconds" in run("send", "--embedded", "--timeout", "soon", "[]", status=2)
    assert "none.map: cannot open it" in run("path", "--map", "none.map", "1,2", "3,4", status=1)
    assert "must begin with redis://" in run("serve", "--redis", "localhost", status=1)


def test_a_timeout_is_checked_even_where_nothing_is_waited_for(run, folder):
    (folder / "map.txt").write_text("...\n")
    assert "--timeout" in run("load", "w", "map.txt", "--dry-run", "--timeout", "0", status=2)
    assert "--timeout" in run("path", "--map", "map.txt", "0,0", "2,0", "--timeout", "0", status=2)


def test_questions_about_a_map_file(run, keep, folder):
    drawn = run("path", "--map", keep, "1,0", "3,0", "--draw", "--png", "path.png")
    assert drawn == "found, cost 8\n1,0 1,2 4,2 4,0 3,0\n.S#G*\n.*##*\n.****\n"
    assert run("reach", "--map", keep, "0,0", "2,0") == "unreachable\n"
    assert run("reach", "--map", keep, "0,0", "-1,0") == "out_of_bounds\n"
    drawn = run("field", "--map", keep, "3,0", "--draw", "--png", "field.png")
    assert drawn.endswith("↓↓#G←\n↘↓##↑\n→→→→↑\n")
    assert run("field", "--map", keep, "3,0", "--format", "cost", "--at", "1,0") == "[8]\n"
    for name in ("path.png", "field.png"):
        picture = (folder / name).read_bytes()
        assert picture[1:4] == b"PNG" and struct.unpack(">II", picture[16:24]) == (80, 48)


def test_questions_through_the_service(run, keep, server, worker):
    at = ["--redis", server.url]
    assert run("load", "keep", keep, *at).startswith("loaded keep, 5 x 3")
    assert "world_exists" in run("load", "keep", keep, *at, status=1)
    run("load", "keep", keep, "--replace", *at)
    for question in (["path", "1,0", "3,0", "--draw"], ["reach", "0,0", "4,0"]):
        local = run(question[0], "--map", keep, *question[1:])
        assert run(question[0], "keep", *question[1:], *at) == local
    assert run("field", "keep", "3,0", "--draw", *at).endswith("→→→→↑\n")
    assert json.loads(run("path", "keep", "0,0", "0,2", "--json", *at))["results"][0]["cost"] == 2
    unserved = run(
        "reach", "keep", "0,0", "0,0", "--partition", "b", "--timeout", "0.2", *at, status=1
    )
    assert "is a worker serving" in unserved


def test_save_and_restore(run, server, client, start_worker):
    client.create("base", 100, 100, origin=[-3, 0])
    client.ok({"op": "world.fork", "world": "match", "from": "base", "ttl_ms": 600000})
    client.ok(paint_edit("match", [2, 0, 1, 100], 3))
    client.create("brief", ttl_ms=50)
    wait_until(lambda: "error" in client.ask({"op": "info", "world": "brief"}), "it to expire")
    assert run("save", "worlds", "--redis", server.url).startswith("saved 2 worlds")
    assert "world_exists" in run("restore", "worlds", "--redis", server.url, status=1)

    start_worker(server.url, partitions=["copy"])
    restored = run("restore", "worlds", "--redis", server.url, "--partition", "copy")
    assert restored == "restored 2 worlds\n"
    copy = Client(server.redis, "copy")
    assert (copy.cost("base"), copy.cost("match")) == (4, 6)
    assert copy.ok({"op": "info", "world": "match"})["ttl_ms"] == 600000


def test_save_leaves_a_pipe_alone(run, server, folder):
    os.mkfifo(folder / "pipe")
    assert "not a regular file" in run("save", "pipe", "--redis", server.url, status=1)
    assert (folder / "pipe").is_fifo()


def test_status(run, server, client):
    client.create("w")

    def with_the_world():
        status = json.loads(run("status", "--json", "--redis", server.url))
        return status["worlds"] == 1 and status

    status = wait_until(with_the_world, "a heartbeat")
    assert [(w["state"], w["threads"]) for w in status["workers"]] == [("serving", 2)]
    assert status["edits"]["length"] == 1 and status["jobs"]["length"] == 0
    assert "worlds   1\n" in run("status", "--redis", server.url)


def test_the_demo(run):
    shown = run("demo")
    costs = [line.split()[-1] for line in shown.splitlines() if "the route costs" in line]
    assert len(set(costs[:5])) == 1 and float(costs[5]) > float(costs[0])
    assert "a second" in shown


def test_the_embedded_redis_is_supervised_and_keeps_its_data(program, run, keep, folder):
    connection = redis.Redis(unix_socket_path=str(folder / "pathyard-data/redis.sock"))

    def redis_process():
        try:
            return connection.info()["process_id"]
        except redis.RedisError:
            return None

    def serve():
        command = [program, "serve", "--embedded", "--threads", "1"]
        return subprocess.Popen(command, cwd=folder, env=clean_environment())

    process = serve()
    try:
        first = wait_until(redis_process, "Redis")
        run("load", "keep", keep, "--embedded")
        assert "another server is using" in run("serve", "--embedded", status=1)
        os.kill(first, signal.SIGKILL)
        wait_until(lambda: redis_process() not in (None, first), "Redis to be started again")
        process.kill()
        process.wait()
        wait_until(lambda: not redis_process(), "Redis to end with its worker")
        process = serve()
        wait_until(redis_process, "Redis")
        assert run("reach", "keep", "0,0", "4,0", "--embedded") == "reachable\n"
    finally:
        process.terminate()
        assert process.wait(PATIENCE) == 0
    assert not redis_process()
