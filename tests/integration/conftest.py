"""Fixtures. Every server and worker is private to its test and is stopped by process ID."""

import contextlib
import os
import pathlib
import subprocess
import tempfile

import pytest

pytest.register_assert_rewrite("harness", "load")

from harness import PATIENCE, Client, RedisServer, Worker, clean_environment  # noqa: E402


def pytest_collection_modifyitems(config, items):
    """Keeps one in PATHYARD_SEED_STRIDE of the cases that have a `seed`, and all the others."""
    stride = int(os.environ.get("PATHYARD_SEED_STRIDE", 1))
    seeded = [
        item for item in items if hasattr(item, "callspec") and "seed" in item.callspec.params
    ]
    dropped = [item for index, item in enumerate(seeded) if index % stride]
    config.hook.pytest_deselected(items=dropped)
    items[:] = [item for item in items if item not in dropped]


@pytest.fixture(scope="session")
def program():
    """The path of the `pathyard` program."""
    path = os.environ.get("PATHYARD_BIN")
    assert path, "set PATHYARD_BIN to the pathyard program"
    return os.path.abspath(path)


@pytest.fixture
def folder():
    """A temporary folder whose path is short enough to hold a unix socket."""
    with tempfile.TemporaryDirectory(prefix="yard-") as path:
        yield pathlib.Path(path)


@pytest.fixture
def start_redis(folder):
    """start_redis(*arguments, tcp=False, password=None, config="") gives a running RedisServer."""
    with contextlib.ExitStack() as stack:

        def start(*arguments, **options):
            home = pathlib.Path(tempfile.mkdtemp(dir=folder))
            started = RedisServer(home, *arguments, **options)
            stack.callback(started.stop)
            started.start()
            return started

        yield start


@pytest.fixture
def server(start_redis):
    """A Redis with no workers: `server.url`, and `server.redis`, a connection."""
    return start_redis()


@pytest.fixture
def start_worker(program, folder, start_redis):
    """start_worker(url, threads=2, partitions=(), arguments=(), environment={}) gives a Worker.

    It depends on start_redis so that workers stop before their Redis does.
    """
    with contextlib.ExitStack() as stack:

        def start(url, **options):
            home = pathlib.Path(tempfile.mkdtemp(dir=folder))
            started = Worker(program, url, home / "worker.log", **options)
            stack.callback(started.stop)
            started.wait_for_log("event=")  # by now it handles signals
            return started

        yield start


@pytest.fixture
def worker(server, start_worker):
    return start_worker(server.url)


@pytest.fixture
def client(server, worker):
    """A client of a Redis that one worker serves."""
    return Client(server.redis)


@pytest.fixture
def run(program, folder):
    """run(*arguments, status=0) runs a command and gives its stdout, or its stderr if it fails."""

    def run_command(*arguments, status=0):
        done = subprocess.run(
            [program, *map(str, arguments)],
            cwd=folder,
            env=clean_environment(),
            capture_output=True,
            text=True,
            timeout=4 * PATIENCE,
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run_command


@pytest.fixture
def baker(program):
    """The path of `pathyard-bake`. The test skips in a build without it."""
    path = pathlib.Path(program).with_name("pathyard-bake")
    if not path.exists():
        pytest.skip("pathyard-bake is not built")
    return path
