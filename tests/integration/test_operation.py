"""What an operator does to a running worker."""

import signal
import urllib.error
import urllib.request

from harness import Client, free_port, jobs_in_hand, path_job, slow_job, wait_until


def get(port, page):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://127.0.0.1:{port}/{page}") as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""


def metric(port, name):
    lines = get(port, "metrics")[1].splitlines()
    return next((float(line.split()[1]) for line in lines if line.split()[0] == name), None)


def test_metrics_health_and_readiness(server, start_worker):
    port = free_port()
    start_worker(server.url, arguments=["--http", f"127.0.0.1:{port}"]).wait_for_log("serving")
    client = Client(server.redis)
    client.create("w")
    client.ok(path_job("w", count=3))
    client.error(path_job("none"))
    labels = 'partition="main",op="path"'
    wait_until(lambda: metric(port, f"pathyard_job_seconds_count{{{labels}}}") == 2, "the count")
    assert metric(port, f'pathyard_jobs_total{{{labels},outcome="unknown_world"}}') == 1
    assert metric(port, f"pathyard_queries_total{{{labels}}}") == 3
    assert metric(port, 'pathyard_worlds{partition="main"}') == 1
    wait_until(lambda: get(port, "readyz")[0] == 200, "readiness")
    assert get(port, "other")[0] == 404

    server.stop()
    wait_until(lambda: get(port, "readyz")[0] == 503, "Redis to be missed")
    assert get(port, "healthz")[0] == 200
    server.start()
    wait_until(lambda: get(port, "readyz")[0] == 200, "the reconnection")


def test_sighup_resizes_the_pool_and_loses_no_job(server, start_worker, folder):
    settings = folder / "settings.yaml"
    settings.write_text("threads: 1\n")
    worker = start_worker(server.url, threads=None, arguments=["--config", settings])
    client = Client(server.redis)
    job = slow_job(client, 3)
    asked = []
    for reloads, threads in enumerate([6, 2, 4, 1], 1):
        asked += [client.send(job, stream=stream) for stream in ("jobs", "bulk") * 3]
        settings.write_text(f"threads: {threads}\nlease: 9s\n")
        worker.process.send_signal(signal.SIGHUP)
        worker.wait_for_log("reloaded the settings", reloads)
        assert f'settings" threads="{threads}"' in worker.log()
    assert all(client.wait(entry)["status"] == "ok" for entry in asked)
    assert 'needs a restart" setting="lease"' in worker.log()

    settings.write_text("threads: lots\n")
    worker.process.send_signal(signal.SIGHUP)
    worker.wait_for_log("kept the old settings")
    assert client.ok(job)


def test_sigterm_answers_the_jobs_in_hand(server, worker, client):
    asked = client.send(slow_job(client, 40))
    wait_until(lambda: jobs_in_hand(client) or client.unread(), "the job to be taken")
    worker.stop()
    assert len(client.wait(asked)["results"]) == 40
    assert server.redis.hlen(client.key("workers")) == 0


def test_jobs_left_by_a_drain_are_handed_back_at_once(server, start_worker):
    settings = ["--lease", "1h", "--drain-time", "0s"]
    leaving = start_worker(server.url, arguments=settings)
    client = Client(server.redis)
    asked = client.send(slow_job(client))
    wait_until(lambda: jobs_in_hand(client), "the job to be taken")
    leaving.stop()
    server.redis.xadd(client.key("edits"), {"body": '{"op":"world.delete","world":"slow"}'})
    start_worker(server.url, arguments=settings)
    assert client.wait(asked)["error"]["code"] == "unknown_world"


def test_configured_worlds_are_loaded_once_and_again_after_a_flush(server, start_worker, folder):
    (folder / "row.map").write_text("type octile\nheight 1\nwidth 5\nmap\n.....\n")
    (folder / "settings.yaml").write_text("worlds:\n- {name: row, file: row.map}\n")
    server.stop()
    workers = [
        start_worker(server.url, arguments=["--config", folder / "settings.yaml"]) for _ in range(4)
    ]
    server.start()
    client = Client(server.redis)
    for loads in (1, 2):
        assert client.cost("row") == 4
        for worker in workers:
            worker.wait_for_log('event="serving"', loads)
        assert server.redis.xlen(client.key("edits")) == 1
        server.redis.flushall()


def test_partitions_are_apart(server, start_worker):
    start_worker(server.url, partitions=["eu", "us"])
    eu, us = Client(server.redis, "eu"), Client(server.redis, "us")
    eu.create("w")
    assert us.error(path_job("w"))["code"] == "unknown_world"
    us.create("w", fill=3)
    assert (eu.cost("w"), us.cost("w")) == (4, 12)


def test_an_edit_that_stops_workers_can_be_skipped(server, worker, client, start_worker, run):
    created = client.create("w")["version"]
    too_new = client.send({"op": "partition.configure", "level": 99})
    after = client.send(path_job("w"))
    assert worker.process.wait(60) == 1 and "needs feature level 99" in worker.log()
    worker.stopped = True
    assert f"unanswered from {client.versions[too_new]}" in run("status", "--redis", server.url)
    assert "has been answered" in run("skip", created, "--redis", server.url, status=1)
    assert "could not be loaded" in run("save", "partial", "--redis", server.url, status=1)

    run("skip", client.versions[too_new], "--redis", server.url)
    start_worker(server.url, arguments=["--lease", "200ms"])
    assert client.wait(too_new)["error"]["code"] == "failed"
    assert client.wait(after)["status"] == "ok"


def test_an_unsupported_edit_is_marked_so_that_later_releases_skip_it(server, client):
    edit = client.send({"op": "partition.restore"}, b"PATHYARD\x63\0\0\0 of a later release")
    assert client.wait(edit)["error"]["code"] == "unsupported"
    assert server.redis.zrange(client.key("skipped"), 0, -1) == [client.versions[edit].encode()]
