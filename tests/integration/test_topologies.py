"""Cluster, Sentinel and users, all on loopback."""

import pathlib
import re
import select
import socket
import threading

import pytest
import redis
from harness import Client, free_port, paint_edit, slow_job, wait_until
from load import Game

ROOT = pathlib.Path(__file__).parents[2]
BRISK = ["--lease", "1s", "--redis-timeout", "1s"]


def cluster(node, *words):
    """Bypasses redis-py's parsing of these replies."""
    connection = node.redis.connection_pool.get_connection("CLUSTER")
    try:
        connection.send_command("CLUSTER", *words)
        return connection.read_response()
    finally:
        node.redis.connection_pool.release(connection)


def start_cluster(start_node):
    """Three nodes with a third of the slots each. start_node(*arguments) gives a RedisServer."""
    buses = [free_port() for _ in range(3)]
    three = [start_node("--cluster-enabled", "yes", "--cluster-port", str(bus)) for bus in buses]
    for number, node in enumerate(three):
        cluster(node, "SET-CONFIG-EPOCH", number + 1)
        cluster(node, "ADDSLOTSRANGE", number * 5462, min(16383, number * 5462 + 5461))
    for node, bus in zip(three[1:], buses[1:]):
        cluster(three[0], "MEET", "127.0.0.1", node.port, bus)
    wait_until(lambda: all(b"cluster_state:ok" in cluster(n, "INFO") for n in three), "the cluster")
    return three


@pytest.fixture
def nodes(start_redis):
    return start_cluster(lambda *arguments: start_redis(*arguments, tcp=True))


def migrate(slot, source, target, nodes):
    target_id = cluster(target, "MYID")
    cluster(target, "SETSLOT", slot, "IMPORTING", cluster(source, "MYID"))
    cluster(source, "SETSLOT", slot, "MIGRATING", target_id)
    while keys := cluster(source, "GETKEYSINSLOT", slot, 2):
        source.redis.migrate("127.0.0.1", target.port, keys, 0, 5000)
    for node in sorted(nodes, key=lambda node: node is not target):
        cluster(node, "SETSLOT", slot, "NODE", target_id)


def test_a_cluster_serves_several_partitions_through_slot_migrations(nodes, start_worker, run):
    names = ["b", "c", "a"]
    slots = [cluster(nodes[0], "KEYSLOT", name) for name in names]
    homes = [slot // 5462 for slot in slots]
    assert homes == [0, 1, 2]
    for _ in range(2):
        start_worker(nodes[0].url, partitions=names, arguments=BRISK)
    games = [Game(lambda i=i: nodes[homes[i]].redis, name) for i, name in enumerate(names)]

    def move_partitions():
        for moved in (1, 0, 1):
            target = (homes[moved] + 1) % 3
            migrate(slots[moved], nodes[homes[moved]], nodes[target], nodes)
            homes[moved] = target
            threading.Event().wait(0.3)

    mover = threading.Thread(target=move_partitions)
    for game in games:
        game.play(300)
    mover.start()
    while mover.is_alive():
        for game in games:
            game.play(50)
    assert homes == [1, 0, 2]
    for game in games:
        game.play(100)
        assert game.check() >= 450
    assert (
        run("reach", "0", "0,0", "9,0", "--redis", nodes[1].url, "--partition", "a")
        == "reachable\n"
    )


@pytest.mark.parametrize("primary_dies", [False, True])
def test_workers_follow_a_sentinel_failover(start_redis, start_worker, primary_dies):
    primary = start_redis("--repl-diskless-sync-delay", "0", tcp=True)
    replica = start_redis("--replicaof", "127.0.0.1", str(primary.port), tcp=True)
    wait_until(lambda: replica.redis.info()["master_link_status"] == "up", "replication")
    watch = f"sentinel monitor games 127.0.0.1 {primary.port} 1\n"
    watch += "sentinel down-after-milliseconds games 1500\n"
    sentinel = start_redis("--sentinel", tcp=True, config=watch)
    url = f"redis+sentinel://127.0.0.1:{free_port()},127.0.0.1:{sentinel.port}/games"
    for _ in range(2):
        start_worker(url, arguments=BRISK)

    def current():
        port = sentinel.redis.sentinel_get_master_addr_by_name("games")[1]
        return (primary if port == primary.port else replica).redis

    wait_until(
        lambda: [
            r for r in sentinel.redis.sentinel_slaves("games") if r["master-link-status"] == "ok"
        ],
        "the replica",
    )
    game = Game(current)
    game.play(500)
    assert primary.redis.wait(1, 60000) == 1
    safe = len(game.bodies)
    if primary_dies:
        primary.stop()
    else:
        sentinel.redis.sentinel_failover("games")
    while current() is primary.redis:
        game.play(20)
    # What the old primary took after the replica stopped following it is gone.
    unsafe = range(safe, len(game.bodies))
    game.play(500)
    assert game.check(may_be_lost=unsafe) >= 1000


def test_a_silent_sentinel_is_not_asked_again_while_another_answers(start_redis, start_worker):
    primary = start_redis(tcp=True)
    watch = f"sentinel monitor games 127.0.0.1 {primary.port} 1\n"
    sentinel = start_redis("--sentinel", tcp=True, config=watch)

    def times_asked():
        return sentinel.redis.info("stats")["total_commands_processed"]

    with socket.create_server(("127.0.0.1", 0)) as silent:
        hosts = f"127.0.0.1:{silent.getsockname()[1]},127.0.0.1:{sentinel.port}"
        start_worker(f"valkey+sentinel://{hosts}/games").wait_for_log("serving")
        Client(primary.redis).create("w")

        def connections_during(questions):
            """Each look at the count is a command too."""
            goal, count = times_asked() + questions, 0
            while times_asked() < (goal := goal + 1):
                threading.Event().wait(0.05)
            while select.select([silent], [], [], 0)[0]:
                silent.accept()[0].close()
                count += 1
            return count

        assert connections_during(3) > 0
        assert connections_during(3) == 0


def test_a_password_as_long_as_a_cloud_token_works(start_redis, start_worker, run):
    password = "t0ken" * 3000
    server = start_redis(tcp=True, password=password)
    url = f"valkey://:{password}@127.0.0.1:{server.port}"
    start_worker(url)
    Client(server.redis).create("w")
    assert run("reach", "w", "0,0", "4,0", "--redis", url) == "reachable\n"


def documented_acl(user):
    manual = (ROOT / "docs/operations.md").read_text()
    rules = re.search(rf"^ACL SETUSER {user} on >\S+ (.*?)\n(?!  )", manual, re.M | re.S)
    return rules.group(1).split()


def test_the_manuals_acl_is_enough_and_passwords_are_never_shown(start_redis, start_worker, run):
    server = start_redis(tcp=True, password="admin-secret")
    for user in ("worker", "game"):
        server.redis.execute_command(
            "ACL SETUSER", user, "on", ">the secret", *documented_acl(user)
        )
    address = f"127.0.0.1:{server.port}"
    refused = start_worker(
        f"redis://worker:wrong-secret@{address}", arguments=["--log-level", "debug"]
    )
    refused.wait_for_log("WRONGPASS")
    url = f"redis://worker:the%20secret@{address}"
    worker = start_worker(url, arguments=["--checkpoint-after", "1KiB", "--lease", "200ms"])

    client = Client(redis.Redis("127.0.0.1", server.port, username="game", password="the secret"))
    client.ok({"op": "partition.configure", "history_ms": 0})
    client.ask({**slow_job(client), "deadline_ms": 300})
    for _ in range(20):
        client.ok(paint_edit("slow", [0, 0, 1, 1], 2))
    field = client.ok({"op": "field", "world": "slow", "queries": [{"to": [1, 1]}] * 2})
    assert len(client.redis.get(field["results"][0]["key"])) == 160000
    worker.wait_for_log("wrote a checkpoint")
    client.redis.xadd(client.key("jobs"), {"body": "{}"})
    wait_until(lambda: run("dead", "--redis", url), "the dead job")
    shown = run("status", "--redis", url) + run("save", "worlds", "--redis", url)
    worker.stop()
    assert [entry for entry in server.redis.acl_log() if entry["reason"] != "auth"] == []
    assert "secret" not in refused.log() + worker.log() + shown
