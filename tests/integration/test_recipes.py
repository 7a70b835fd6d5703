"""The exchanges that the manual shows."""

import json
import pathlib
import re

import pytest
from test_schemas import exchange

DOCS = pathlib.Path(__file__).parents[2] / "docs"
STEP = re.compile(r"^([→←$]) ", re.MULTILINE)
DATA = re.compile(r"\n  data ([\d\s]+)")


def part_of(whole, like):
    if isinstance(like, dict):
        return {key: part_of(whole[key], value) for key, value in like.items()}
    if isinstance(like, list) and len(like) == len(whole):
        return [part_of(*pair) for pair in zip(whole, like)]
    return whole


@pytest.mark.parametrize("page, replies", [("recipes.md", 20), ("floors.md", 1)])
def test_every_exchange_gives_the_replies_that_it_shows(client, server, run, page, replies):
    text = (DOCS / page).read_text()
    replies_checked = 0
    while mark := STEP.search(text):
        text = text[mark.end() :]
        if mark[1] == "$":
            arguments = text.splitlines()[0].split()[1:]
            output = run(*arguments, *([] if "--map" in arguments else ["--redis", server.url]))
            reply = json.loads(output) if "--json" in arguments else None
            continue
        message, end = json.JSONDecoder().raw_decode(text)
        if mark[1] == "→":
            data = DATA.match(text, end)
            reply = exchange(client, message, data and bytes(map(int, data[1].split())))
            assert reply["status"] == "ok", reply
            continue
        if shown := message.pop("version", None):
            text = text.replace(shown, reply["version"])
        assert part_of(reply, message) == message
        replies_checked += 1
    assert replies_checked >= replies
