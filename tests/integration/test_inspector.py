"""The inspector's guards over HTTP."""

import http.client
import json
import urllib.request

import pytest
from harness import Client, free_port

TOKEN = "a-long-enough-token"
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def serve(server, start_worker):
    def start(host="127.0.0.1", *arguments):
        port = free_port()
        start_worker(server.url, arguments=["--http", f"{host}:{port}", *arguments])
        Client(server.redis).ok({"op": "worlds"})
        return port

    return start


def fetch(port, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST" if body else "GET", path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_it_cannot_change_a_world_or_be_driven_by_another_site(server, serve):
    port = serve()
    Client(server.redis).create("w")
    status, reply = fetch(port, "/inspect/job", '{"op":"world.delete","world":"w"}', **JSON)
    assert (status, json.loads(reply)["error"]["code"]) == (200, "bad_request")
    assert '"world":"w"' in fetch(port, "/inspect/job", '{"op":"worlds"}', **JSON)[1]
    assert fetch(port, "/inspect/job", '{"op":"worlds"}')[0] == 415
    assert fetch(port, "/inspect/job", "{}", **JSON, **{"Content-Length": "9999999"})[0] == 413
    assert fetch(port, "/inspect/status?partition=other")[0] == 404
    assert fetch(port, "/inspect/status", Host="127.0.0.1.example.invalid")[0] == 403
    assert fetch(port, "/inspect/status", Forwarded="for=unknown")[0] == 403


def test_a_chunked_body_has_the_same_limit(serve):
    port = serve()
    at_the_limit = [b'{"op":"worlds"}'.ljust(1 << 20), *[b" " * (1 << 20)] * 3]
    assert '"worlds":[]' in fetch(port, "/inspect/job", at_the_limit, **JSON)[1]
    for excess in ([b" "], at_the_limit):
        refusal = fetch(port, "/inspect/job", at_the_limit + excess, **JSON)
        assert refusal == (413, "the body is over the limit of 4 MiB\n")
    with pytest.raises(OSError):
        fetch(port, "/inspect/job", at_the_limit * 16, **JSON)


def test_beyond_loopback_it_needs_a_token(run, server, serve):
    port = serve("0.0.0.0")
    assert [fetch(port, path)[0] for path in ("/", "/inspect/status", "/metrics")] == [
        403,
        403,
        200,
    ]
    port = serve("0.0.0.0", "--inspector-token", TOKEN)
    queries = ["", f"?token={TOKEN[:-1]}", f"?token={TOKEN}x", f"?token={TOKEN}"]
    assert [fetch(port, "/" + query)[0] for query in queries] == [403, 403, 403, 200]
    assert fetch(port, "/inspect/status", Authorization=f"Bearer {TOKEN}")[0] == 200
    assert "16 to 128" in run(
        "serve", "--redis", server.url, "--inspector-token", "short", status=1
    )


def test_workers_on_one_host_keep_their_own_tokens(serve):
    tokens = {serve("127.0.0.1", "--inspector-token", TOKEN + end): TOKEN + end for end in "ab"}
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    for port, token in tokens.items():
        browser.open(f"http://127.0.0.1:{port}/?token={token}").close()
    for port, token in tokens.items():
        browser.open(f"http://127.0.0.1:{port}/inspect/status").close()
        assert fetch(port, "/inspect/status", Cookie=f"pathyard_inspector_{port}={token}")[0] == 200
