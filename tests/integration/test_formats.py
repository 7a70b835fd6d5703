"""What earlier releases stored must open, whole, in this one. The fixtures never change."""

import json
import pathlib

from harness import Client

FIXTURES = pathlib.Path(__file__).parents[1] / "fixtures"


def terrain_of_all(client):
    listed = client.ok({"op": "worlds"})["worlds"]
    replies = [client.ok({"op": "terrain", "world": world["world"]}) for world in listed]
    return {reply["world"]: [reply["region"], reply["rows"]] for reply in replies}


def stored_edits():
    return [json.loads(line) for line in (FIXTURES / "edits-1.jsonl").read_text().splitlines()]


def expected_terrain():
    return json.loads((FIXTURES / "terrain-1.json").read_text())


def add_edits(client, edits):
    for edit in edits:
        fields = {"client": client.name, "id": edit["at"], "body": json.dumps(edit["body"])}
        fields.update({"data": bytes(edit["data"])} if "data" in edit else {})
        client.redis.xadd(client.key("edits"), fields, id=edit["at"])


def check_outcomes(client, edits):
    for edit in edits:
        reply = client.wait(edit["at"])
        assert (reply.get("version") or reply["error"]["code"]) == edit["outcome"]


def test_an_edit_stream_replays_to_the_same_worlds(client):
    add_edits(client, stored_edits())
    check_outcomes(client, stored_edits())
    assert terrain_of_all(client) == expected_terrain()


def test_a_checkpoint_stands_for_the_edits_before_it(server, start_worker):
    client = Client(server.redis)
    server.redis.rpush(client.key("checkpoint"), (FIXTURES / "checkpoint-1.bin").read_bytes())
    later = [edit for edit in stored_edits() if edit.get("after_checkpoint")]
    add_edits(client, later)
    start_worker(server.url)
    check_outcomes(client, later)
    assert terrain_of_all(client) == expected_terrain()


def test_saved_worlds_are_restored(run, server, client):
    run("restore", FIXTURES / "worlds-1.bin", "--redis", server.url)
    assert terrain_of_all(client) == expected_terrain()
