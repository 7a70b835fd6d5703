"""One worker with 64 partitions, on one Redis and on a Cluster."""

import json
import os
import re
import signal

from harness import Client, free_port, http_get, paint_edit, path_job, read_metric, wait_until
from test_topologies import cluster, start_cluster

NAMES = [f"p{number}" for number in range(64)]


def thread_count(worker):
    return len(os.listdir(f"/proc/{worker.process.pid}/task"))


def connection_count(node):
    return node.redis.info("clients")["connected_clients"] - 1


def exercise(clients):
    """An edit, and a job on each stream that must see it."""
    for client in clients:
        client.create("w", 5, 1, replace=True)
        client.send(paint_edit("w", [0, 0, 5, 1], 2))
    sent = [(c, c.send(path_job("w"), stream=s)) for c in clients for s in ("jobs", "bulk")]
    assert [client.wait(job)["results"][0]["cost"] for client, job in sent] == [8] * len(sent)


def await_little_use(worker, nodes):
    wait_until(lambda: thread_count(worker) <= 24, "few threads")
    most = len(NAMES) + 8 * len(nodes)
    wait_until(lambda: sum(map(connection_count, nodes)) <= most, "few connections")


def test_partitions_share_threads_and_connections(start_redis, start_worker):
    server = start_redis(tcp=True)
    worker = start_worker(server.url, partitions=NAMES)
    exercise([Client(server.redis, name) for name in NAMES])
    await_little_use(worker, [server])

    def pending_edits():
        keys = [f"pathyard:{{{name}}}:edits" for name in NAMES]
        return sum(server.redis.xpending(key, "workers")["pending"] for key in keys)

    wait_until(lambda: pending_edits() == 0, "no edit to stay pending")
    assert set(re.findall(r'level=warn event="(.*?)"', worker.log())) <= {"slow job"}


def test_a_burst_of_edits_ends_few_reads(server, client):
    client.create("w")
    server.redis.config_resetstat()
    burst = server.redis.pipeline(transaction=True)
    for number in range(5000):
        edit = paint_edit("w", [0, 0, 5, 3], 2 + number % 2)
        burst.xadd(client.key("edits"), {"body": json.dumps(edit)})
    last = burst.execute()[-1]
    assert client.cost("w") == 12

    def has_passed():
        return server.redis.xinfo_groups(client.key("edits"))[0]["last-delivered-id"] == last

    wait_until(has_passed, "the group to reach the last edit")
    assert server.redis.info("commandstats")["cmdstat_xreadgroup"]["calls"] < 400


def test_every_partition_is_warm_when_a_worker_is_ready_or_has_left(server, start_worker):
    def start():
        port = free_port()
        arguments = ["--http", f"127.0.0.1:{port}", "--drain-time", "1h", "--lease", "1m"]
        worker = start_worker(server.url, partitions=NAMES, arguments=arguments)
        worker.wait_for_log('event="serving"')
        wait_until(lambda: http_get(port, "/readyz")[0] == 200, "readiness")
        return worker, lambda: read_metric(port, "cache_builds_total")

    old, old_builds = start()
    clients = [Client(server.redis, name) for name in NAMES]
    for number, client in enumerate(clients):
        client.create("w", 5 + number, 3)
        assert client.cost("w") == 4
    wait_until(lambda: len(server.redis.keys("*working_set:*")) == len(NAMES), "the working sets")
    _, builds = start()
    warmed = builds()
    assert warmed == old_builds() >= len(NAMES)
    old.stop()
    assert [client.cost("w") for client in clients] == [4] * len(NAMES)
    assert builds() == warmed


def test_a_paused_node_does_not_stop_the_partitions_of_others(start_redis, start_worker):
    nodes = start_cluster(lambda *arguments: start_redis(*arguments, tcp=True))
    for node in nodes:
        node.redis.config_set("cluster-require-full-coverage", "no")
    worker = start_worker(nodes[0].url, partitions=NAMES, arguments=["--redis-timeout", "600s"])
    homes = {name: nodes[cluster(nodes[0], "KEYSLOT", name) // 5462] for name in NAMES}
    clients = [Client(homes[name].redis, name) for name in NAMES]
    exercise(clients)
    await_little_use(worker, nodes)

    paused = nodes[0]  # which is also the only one that the URL names
    others = [client for client in clients if homes[client.partition] is not paused]

    def records():
        return [client.redis.hvals(client.key("workers")) for client in others]

    paused.process.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: thread_count(worker) > len(clients) - len(others), "threads to block")
        before = records()
        exercise(others)
        wait_until(lambda: all(a != b for a, b in zip(before, records())), "heartbeats")
    finally:
        paused.process.send_signal(signal.SIGCONT)
    exercise(clients)
