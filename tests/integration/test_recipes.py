"""The exchanges that the manual shows."""

import json
import pathlib
import re

RECIPES = pathlib.Path(__file__).parents[2] / "docs" / "recipes.md"


def part_of(whole, like):
    if isinstance(like, dict):
        return {key: part_of(whole[key], value) for key, value in like.items()}
    if isinstance(like, list) and len(like) == len(whole):
        return [part_of(*pair) for pair in zip(whole, like)]
    return whole


def test_every_recipe_gives_the_replies_that_it_shows(client):
    text = RECIPES.read_text()
    replies_checked = 0
    for arrow in re.finditer(r"^([→←]) ", text, re.MULTILINE):
        message, _ = json.JSONDecoder().raw_decode(text, arrow.end())
        if arrow[1] == "→":
            reply = client.ok(message)
        else:
            assert part_of(reply, message) == message
            replies_checked += 1
    assert replies_checked >= 10
