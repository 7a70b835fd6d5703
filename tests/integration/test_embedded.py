"""The embedded Redis: simulated power cuts, torn logs and its memory limit."""

import os
import random
import shutil
import signal

import pytest
import redis
from harness import PATIENCE, Client, paint_edit, path_job, wait_until
from simulated_disk import SimulatedDisk


@pytest.fixture
def disk(program, folder):
    return SimulatedDisk(program, folder)


@pytest.fixture
def serve(start_worker):
    """serve(data_dir, *arguments) gives a worker, and a client of its embedded Redis."""

    def start(data, *arguments, **options):
        worker = start_worker(None, arguments=["--data-dir", data, *arguments], **options)
        worker.wait_for_log("started the embedded Redis")
        return worker, Client(redis.Redis(unix_socket_path=str(data / "redis.sock")))

    return start


def worlds(client):
    return {entry["world"] for entry in client.ok({"op": "worlds", "limit": 1000})["worlds"]}


def create(name):
    return {"op": "world.create", "world": name, "width": 5, "height": 3, "fill": 1}


@pytest.mark.parametrize("partition", ["main", "served-by-a-second-worker"])
def test_a_power_cut_loses_no_acknowledged_edit(serve, start_worker, disk, folder, partition):
    data = disk.root / "data"
    slow = {**disk.environment, "SIMULATED_DISK_DELAY_MS": "3"}
    owner, client = serve(data, environment=slow)
    url = f"unix://{data}/redis.sock"
    second = start_worker(url, partitions=[partition], environment=slow)
    client.partition = partition
    acknowledged, cuts = set(), []
    for turn in range(46):
        asked = [client.send(create(f"w{turn}-{i}")) for i in range(5)]
        if turn % 15 == 14 and not client.redis.info()["aof_rewrite_in_progress"]:
            client.redis.bgrewriteaof()
        acknowledged |= {client.wait(entry)["world"] for entry in asked}
        if turn in (0, 14, 15, 31, 45):
            cuts.append((disk.now(), set(acknowledged)))
    assert client.redis.info()["aof_rewrites"] > 0
    second.stop()
    owner.stop()

    for number, (moment, expected) in enumerate(cuts):
        left = disk.after_power_cut(moment, folder / f"cut-{number}")
        worker, client = serve(left / "data", partitions=[partition])
        client.partition = partition
        assert expected - worlds(client) == set()
        worker.stop()


def test_jobs_are_answered_while_an_edit_waits_for_the_disk(serve, disk):
    _, client = serve(disk.root / "data", environment=disk.environment)
    client.create("w")
    with disk.condition("stalled"):
        edit = client.send(paint_edit("w", [0, 0, 5, 3], 2))
        for count in (1, 200) * 10:
            asked = client.send(path_job("w", count=count))
            reply = client.next_reply()
            assert (reply["id"], reply["results"][0]["cost"]) == (asked, 8)
        assert client.unread() == 0
    assert client.wait(edit)["status"] == "ok"


def test_an_edit_is_not_acknowledged_if_the_disk_fails(serve, start_worker, disk):
    data = disk.root / "data"
    _, client = serve(data)
    client.partition = "other"
    url = f"unix://{data}/redis.sock"
    worker = start_worker(url, partitions=["other"], environment=disk.environment)
    client.create("w")
    with disk.condition("stalled"):
        client.send(create("lost"))
        (disk.records / "broken").touch()
    assert worker.process.wait(PATIENCE) == 1 and "cannot be synced" in worker.log()
    worker.stopped = True
    assert client.unread() == 0


def test_a_worker_that_cannot_reach_the_folder_does_not_serve(serve, start_worker, folder):
    _, client = serve(folder / "data")
    client.partition = "other"
    os.link(folder / "data/redis.sock", folder / "alone.sock")  # as when only it is mounted
    edit = client.send(create("w"))
    worker = start_worker(f"unix://{folder}/alone.sock", partitions=["other"])
    wait_until(lambda: "data_dir" in worker.log() or client.unread(), "the refusal")
    assert client.unread() == 0
    start_worker(f"unix://{folder}/data/redis.sock", partitions=["other"])
    assert client.wait(edit)["status"] == "ok"


def command(*words):
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(w), w) for w in words)


WRITE = command(b"SET", b"unsynced", b"x" * 5000)
MULTI = command(b"MULTI") + WRITE
TAILS = {
    "cut in a length": WRITE[:6],
    "cut in a value": WRITE[:-100],
    "cut in the last line end": WRITE[:-1],
    "zeros": bytes(8192),
    "zeros in a value": WRITE[:100] + bytes(8192),
    "zeros and then a command": bytes(4096) + WRITE,
    "garbage": random.Random(1).randbytes(3000),
    "garbage like a comment": b"#\xff\xfe",
    "a huge length": b"*1\r\n$99999999999999999999999\r\n",
    "cut in MULTI": MULTI,
    "zeros in MULTI": MULTI + bytes(4096),
    "garbage in EXEC": MULTI + command(b"EXEC")[:-4] + b"garbage",
}


@pytest.fixture
def log(serve, folder):
    """The last file of the log of a Redis that has stopped, and has the world "kept"."""
    worker, client = serve(folder / "data")
    client.create("kept")
    worker.stop()
    (path,) = (folder / "data/appendonlydir").glob("*.incr.aof")
    return path


def copies(folder):
    return sorted(path.read_bytes() for path in (folder / "data").glob("*.cut-at-*"))


@pytest.mark.parametrize("tail", TAILS)
def test_a_torn_end_is_cut_off_and_kept(serve, folder, log, tail):
    whole = log.read_bytes()
    log.write_bytes(whole + TAILS[tail])
    worker, client = serve(folder / "data")
    assert worlds(client) == {"kept"} and not client.redis.exists("unsynced")
    assert log.read_bytes().startswith(whole) and copies(folder) == [TAILS[tail]]
    assert "cut a torn end" in worker.log()


def test_a_tear_during_a_rewrite_takes_the_later_file_with_it(serve, folder, log):
    log.write_bytes(log.read_bytes() + WRITE[:50])
    (log.parent / "appendonly.aof.2.incr.aof").write_bytes(WRITE)
    with open(log.parent / "appendonly.aof.manifest", "a") as manifest:
        manifest.write("file appendonly.aof.2.incr.aof seq 2 type i\n")
    _, client = serve(folder / "data")
    assert worlds(client) == {"kept"} and not client.redis.exists("unsynced")
    assert copies(folder) == [WRITE[:50], WRITE]


@pytest.mark.parametrize("damage", ["zeros", "cut", "cut between commands", "unmarked"])
def test_damage_to_acknowledged_edits_is_refused_until_accepted(serve, run, folder, log, damage):
    whole = log.read_bytes()
    at = whole.rindex(b"\r\n*", 0, whole.index(b"world.create")) + 2
    if damage.startswith("cut"):
        log.write_bytes(whole[: at + 9 * (damage == "cut")])
    else:
        log.write_bytes(whole[:at] + bytes(9) + whole[at + 9 :])
    if damage == "unmarked":
        (log.parent / "synced").unlink()
    damaged = log.read_bytes()
    refusal = run("serve", "--embedded", "--data-dir", "data", status=1)
    assert "acknowledged edits may be lost" in refusal and log.read_bytes() == damaged

    with open(refusal.split("truncate -s 0 ")[1].strip(), "w"):
        pass
    _, client = serve(folder / "data")
    assert worlds(client) == set()


def test_a_log_without_its_manifest_is_not_written_over(run, log):
    (log.parent / "appendonly.aof.manifest").unlink()
    assert "lost its manifest" in run("serve", "--embedded", "--data-dir", "data", status=1)


def test_a_folder_of_the_first_release_opens_after_a_tear(start_redis, serve, start_worker, folder):
    server = start_redis("--appendonly", "yes", "--appendfsync", "always")
    worker = start_worker(server.url)
    Client(server.redis).create("kept")
    worker.stop()
    server.stop()
    shutil.copytree(server.folder / "appendonlydir", folder / "data/appendonlydir")
    with open(folder / "data/appendonlydir/appendonly.aof.1.incr.aof", "ab") as log:
        log.write(bytes(100))
    assert worlds(serve(folder / "data")[1]) == {"kept"}


def test_a_redis_that_dies_with_a_torn_log_is_started_again(serve, folder):
    worker, client = serve(folder / "data")
    client.create("kept")
    process = client.redis.info()["process_id"]
    os.kill(process, signal.SIGSTOP)
    with open(folder / "data/appendonlydir/appendonly.aof.1.incr.aof", "ab") as log:
        log.write(bytes(100))
    os.kill(process, signal.SIGKILL)
    worker.wait_for_log('event="serving"', 2)
    assert worlds(client) == {"kept"} and len(copies(folder)) == 1


def test_it_has_a_memory_limit(serve, folder):
    _, client = serve(folder / "usual")
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert 0 < client.redis.info()["maxmemory"] <= machine / 4
    assert client.redis.info()["maxmemory_policy"] == "noeviction"
    _, client = serve(folder / "small", "--embedded-memory", "64MiB")
    assert client.redis.info()["maxmemory"] == 64 << 20


def test_what_nobody_waits_for_is_synced_too(serve, disk, folder):
    _, client = serve(disk.root / "data", environment=disk.environment)
    client.create("w")
    client.redis.set("marker", "nobody-waits")

    def is_on_disk():
        shutil.rmtree(folder / "cut", ignore_errors=True)
        left = disk.after_power_cut(disk.now(), folder / "cut")
        return any(b"nobody-waits" in path.read_bytes() for path in left.rglob("*.aof"))

    wait_until(is_on_disk, "the sync")
