"""`pathyard send`."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PATIENCE, clean_environment, paint_edit, path_job, slow_job, wait_until

CREATE = {"op": "world.create", "world": "keep", "width": 5, "height": 3}
STORY = [path_job("keep"), paint_edit("keep", [2, 0, 1, 3], 0), path_job("keep")]


def as_lines(requests):
    return "".join(json.dumps(request) + "\n" for request in requests)


def outcomes(replies):
    return [reply.get("results", [reply])[0]["status"] for reply in replies]


@pytest.fixture
def send(program, folder):
    """send(*arguments, text="", status=0) gives the replies, and what was on stderr."""
    (folder / "open.txt").write_text(".....\n" * 3)

    def run_send(*arguments, text="", status=0):
        done = subprocess.run(
            [program, "send", *arguments],
            input=text if isinstance(text, bytes) else text.encode(),
            cwd=folder,
            env=clean_environment(),
            capture_output=True,
            timeout=PATIENCE,
        )
        assert done.returncode == status, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()

    return run_send


@pytest.mark.parametrize(
    "text",
    [
        as_lines(STORY),
        "\ufeff\r\n" + as_lines(STORY).replace("\n", "\r\n  \r\n"),
        as_lines(STORY).rstrip().encode("utf-16"),
        json.dumps(STORY, indent=2),
        "\n".join(json.dumps(request, indent=2) for request in STORY),
    ],
    ids=["lines", "windows", "utf-16", "list", "pretty"],
)
def test_every_way_of_writing_requests(send, text):
    replies, _ = send("--map", "open.txt", text=text)
    assert outcomes(replies) == ["found", "ok", "unreachable"]
    assert [reply["id"] for reply in replies] == ["1", "2", "3"]


def test_a_map_stands_in_for_a_missing_world(send):
    (info, worlds), _ = send("--map", "open.txt", '{"op":"info"}', '{"op":"worlds"}')
    assert (info["width"], worlds["worlds"][0]["world"]) == (5, "map")


def test_replies_keep_their_order_and_no_job_sees_a_later_edit(send, server, client, folder):
    client.create("keep")
    reopen = paint_edit("keep", [2, 0, 1, 3], 1)
    requests = [slow_job(client, 4), *[path_job("keep")] * 70, *[*STORY, reopen] * 20]
    (folder / "story.jsonl").write_text(as_lines(requests))
    replies, _ = send("story.jsonl", "--redis", server.url)
    assert outcomes(replies) == ["found"] * 71 + ["found", "ok", "unreachable", "ok"] * 20
    assert [int(reply["id"]) for reply in replies] == list(range(1, len(requests) + 1))


def test_terrain_comes_from_a_file_or_from_load(send, run, server, client, folder):
    (folder / "cells").write_bytes(bytes([2] * 15))
    send(json.dumps(CREATE), "--data", "cells", "--redis", server.url)
    assert client.cost("keep") == 8
    send("--redis", server.url, text=run("load", "open", "open.txt", "--dry-run", "--json"))
    assert client.cost("open") == 4


def test_an_error_reply_is_named_and_the_rest_go_on(send):
    text = as_lines([STORY[0], path_job("gone"), STORY[0]])
    replies, errors = send("--map", "open.txt", text=text, status=1)
    assert outcomes(replies) == ["found", "error", "found"]
    assert errors.startswith("pathyard: stdin:2: ") and "(unknown_world)" in errors


def test_nothing_is_sent_if_any_of_the_input_is_bad(send, server):
    for bad, flags, complaint in [
        ('\n{"op": info}', [], "stdin:3: not valid JSON"),
        ('{"op":"info"\n{"op":"info"}', [], "stdin:2: what begins here is not valid JSON"),
        ('[{"op":"info"}, {}]', [], 'stdin:2: item 2: expected an object with an "op"'),
        (json.dumps({**CREATE, "terrain": [[1]]}), [], "stdin:2: terrain[0]: expected a row"),
        (json.dumps(CREATE), ["--data", "open.txt"], "stdin:2: this needs data too"),
        ("", ["--data", "none"], "cannot read none"),
        ("", ["-", "none"], "none: cannot open it"),
    ]:
        _, errors = send(*flags, "--redis", server.url, text=as_lines([CREATE]) + bad, status=1)
        assert complaint in errors
    assert server.redis.keys() == []


def test_send_reads_no_more_than_an_edit_can_hold(run, server, folder):
    with open(folder / "huge", "wb") as huge:
        huge.truncate((256 << 20) + 1)
    command = ["send", json.dumps(CREATE), "--data", "huge"]
    assert "huge is over the limit" in run(*command, "--redis", server.url, status=1)


def test_with_no_worker_it_says_what_was_sent(send, server):
    flags = ["--bulk", "--timeout", "0.05", "--redis", server.url]
    _, errors = send(*flags, text=as_lines(STORY), status=1)
    assert "stdin:1: no reply from here on; 1 may still be carried out, and 2 were not" in errors
    assert server.redis.keys() == [b"pathyard:{main}:bulk"]


def test_requests_reach_redis_as_they_were_written(send, server):
    requests = [CREATE, {**path_job("keep"), "deadline_ms": 60000}]
    send("--timeout", "0.001", "--redis", server.url, text=as_lines(requests), status=1)
    for number, (stream, request) in enumerate(zip(["edits", "jobs"], requests), 1):
        ((_, entry),) = server.redis.xrange(f"pathyard:{{main}}:{stream}")
        assert entry[b"body"].decode() == json.dumps(request, separators=(",", ":"))
        assert int(entry[b"id"]) == number
        assert not entry[b"client"].startswith(b"libpathyard")


def test_it_does_not_wait_for_a_redis_that_is_full_or_away(send, server):
    flags = ["--timeout", "86400", "--redis", server.url]
    server.redis.config_set("maxmemory", 1)
    replies, errors = send(*flags, text=as_lines(STORY), status=1)
    assert replies == [] and "OOM" in errors
    server.stop()
    _, errors = send(*flags, text=as_lines(STORY), status=1)
    assert errors.startswith("pathyard: Redis at ") and len(errors.splitlines()) == 1


def test_a_long_wait_outlasts_the_idle_timeout_of_redis(send, server, start_worker):
    text = as_lines([{**CREATE, "fill": 1}, *STORY])
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(send, "--redis", server.url, text=text)
        wait_until(lambda: server.redis.xlen("pathyard:{main}:jobs"), "the first job")
        idle = server.redis.client()
        idle_id = idle.client_id()
        server.redis.config_set("timeout", 2)
        wait_until(lambda: not server.redis.client_list(client_id=[str(idle_id)]), "the timeout")
        server.redis.config_set("timeout", 0)
        start_worker(server.url)
        assert outcomes(sending.result()[0]) == ["ok", "found", "ok", "unreachable"]
