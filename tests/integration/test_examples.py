"""The example clients in the manual."""

import os
import pathlib
import subprocess
import sys

from harness import PATIENCE

EXAMPLES = pathlib.Path(__file__).parents[2] / "docs" / "examples"


def lines_of(*command):
    environment = {**os.environ, "NODE_PATH": "/usr/share/nodejs"}
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_the_python_planner(server, worker):
    assert lines_of(sys.executable, EXAMPLES / "planner.py", server.url) == [
        "squad at [2, 2] goes to [12, 17], cost 19",
        "squad at [2, 17] goes to [12, 17], cost 10",
        "the wall would cut off [28, 2]",
    ]


def test_the_node_shard(start_redis, start_worker):
    url = start_redis(tcp=True).url
    start_worker(url)
    assert lines_of("node", EXAMPLES / "shard.js", url) == [
        "gate shut: unreachable",
        "gate open: [[1,5],[18,5]]",
        "unit at 0,0 walks to 18,5",
        "unit at 3,10 walks to 18,5",
    ]
