"""Replies that are too large to go through a script."""

import pytest
from harness import Client, free_port, path_job, wait_until

LARGE = path_job("row", goal=(999, 0), count=100, output="cells")  # about 800 KB
LARGER = path_job("row", goal=(999, 0), count=300, output="cells")  # gets its own connection


def calls(server, command):
    return server.redis.info("commandstats").get(f"cmdstat_{command}", {}).get("calls", 0)


def ask_and_leave_unread(client, jobs):
    client.create("row", 1000, 1)
    asked = [client.send(job) for job in jobs]
    wait_until(lambda: client.redis.xlen(client.key("jobs")) == 0, "the jobs to go")
    assert client.unread() == len(jobs) and not client.redis.exists(client.key("staged"))
    return asked


@pytest.mark.parametrize("policy", ["noeviction", "volatile-lru"])
def test_each_is_pushed_once_by_a_plain_command(start_redis, start_worker, policy):
    server = start_redis("--maxmemory", "64mb", "--maxmemory-policy", policy)
    start_worker(server.url)
    client = Client(server.redis)
    asked = ask_and_leave_unread(client, [LARGE, path_job("row"), LARGER, LARGE])
    assert calls(server, "rpushx") == 3
    assert (server.redis.pttl(client.key(f"reply:{client.name}")) > 0) == (policy == "noeviction")
    assert [len(client.wait(entry)["results"]) for entry in asked] == [100, 1, 300, 100]


def test_those_past_the_unread_limit_are_refused(start_redis, start_worker):
    server = start_redis("--maxmemory", "16mb")
    start_worker(server.url)
    client = Client(server.redis)
    asked = ask_and_leave_unread(client, [LARGE] * 4)
    codes = sorted(client.wait(entry).get("error", {}).get("code", "ok") for entry in asked)
    assert codes == ["ok", "ok", "overloaded", "overloaded"]


@pytest.mark.parametrize("command", ["multi", "rpushx", "lrem", "exec"])
def test_they_arrive_when_a_command_is_forbidden(start_redis, start_worker, command):
    server = start_redis(tcp=True)
    server.redis.execute_command(f"ACL SETUSER worker on >secret ~* +@all -{command}")
    start_worker(f"redis://worker:secret@127.0.0.1:{server.port}")
    client = Client(server.redis)
    asked = ask_and_leave_unread(client, [LARGER] * 2)
    assert all(len(client.wait(entry)["results"]) == 300 for entry in asked)


def test_one_arrives_in_a_full_redis(start_redis, start_worker):
    server = start_redis()
    client = Client(server.redis)
    client.send({"op": "world.create", "world": "row", "width": 1000, "height": 1, "fill": 1})
    entry = client.send(LARGE)
    server.redis.set("other", bytes(15 << 20))
    server.redis.config_set("maxmemory", server.redis.info("memory")["used_memory"] + (1 << 20))
    start_worker(server.url)
    assert len(client.wait(entry)["results"]) == 100


def test_a_cluster_takes_them(start_redis, start_worker):
    server = start_redis("--cluster-enabled", "yes", "--cluster-port", str(free_port()), tcp=True)
    server.redis.execute_command("CLUSTER ADDSLOTSRANGE", 0, 16383)
    wait_until(lambda: server.redis.cluster("INFO")["cluster_state"] == "ok", "the cluster")
    start_worker(server.url)
    client = Client(server.redis)
    asked = ask_and_leave_unread(client, [LARGE, LARGER])
    assert [len(client.wait(entry)["results"]) for entry in asked] == [100, 300]
    assert calls(server, "rpushx") == 2
