"""The example clients in the manual."""

import json
import os
import pathlib
import re
import shlex
import subprocess
import sys

from harness import PATIENCE

ROOT = pathlib.Path(__file__).parents[2]
EXAMPLES = ROOT / "sdk" / "examples"


def lines_of(*command):
    environment = {**os.environ, "NODE_PATH": "/usr/share/nodejs"}
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_the_request_in_the_readme(run, server, worker):
    text = (ROOT / "README.md").read_text()
    world, file = re.search(r"pathyard load (\S+) (\S+)", text).groups()
    run("load", world, ROOT / file, "--redis", server.url)
    add, pop = (shlex.split(line) for line in re.findall(r"^(?:XADD|BLPOP) .*", text, re.MULTILINE))
    server.redis.execute_command(*add)
    reply = json.loads(server.redis.blpop(pop[1], PATIENCE)[1])
    shown = json.loads(re.search(r"```json\n(.*)", text)[1])
    assert reply == {**shown, "version": reply["version"]}


def test_the_python_planner(server, worker):
    assert lines_of(sys.executable, EXAMPLES / "planner.py", server.url) == [
        "squad at [2, 2] goes to [12, 17], cost 19",
        "squad at [2, 17] goes to [12, 17], cost 10",
        "the wall would cut off [28, 2]",
    ]
