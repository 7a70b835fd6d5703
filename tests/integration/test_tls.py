"""Workers, commands and the C client against redis-servers that speak only TLS on their port."""

import subprocess

import pytest
from harness import Client, free_port, path_job, wait_until
from test_client import open_library  # noqa: F401
from test_topologies import cluster, start_cluster


@pytest.fixture
def certify(folder):
    """certify(name, alternative_name) gives the files of a self-signed certificate and its key."""

    def make(name, alternative_name):
        cert, key = folder / f"{name}.pem", folder / f"{name}.key"
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
        request += f" -subj /CN={name} -addext subjectAltName={alternative_name}"
        command = [*request.split(), "-out", cert, "-keyout", key]
        subprocess.run(command, check=True, capture_output=True)
        return cert, key

    return make


@pytest.fixture
def start_tls_redis(start_redis):
    """The tests' own connection uses the unix socket."""

    def start(cert, key, *arguments, clients_need_cert=False, **options):
        port = free_port()
        tls = ["--tls-port", str(port), "--tls-cert-file", cert, "--tls-key-file", key]
        tls += ["--tls-ca-cert-file", cert, "--tls-cluster", "yes", "--tls-replication", "yes"]
        tls += ["--tls-auth-clients", "yes" if clients_need_cert else "no"]
        server = start_redis(*tls, *arguments, **options)
        server.port = port
        return server

    return start


def test_everything_works_over_tls(
    certify, start_tls_redis, start_worker, run, open_library  # noqa: F811
):
    cert, key = certify("redis", "IP:127.0.0.1")
    server = start_tls_redis(cert, key, clients_need_cert=True, password="secret")
    url = f"rediss://:secret@127.0.0.1:{server.port}?ca={cert}&cert={cert}&key={key}"
    start_worker(url)
    game = open_library(url)
    game.ok({"width": 1000, "height": 600}, "world.create", "w", data="\x01" * 600000)
    game.ok({"format": "cost"}, "field", "w", goals=[(0, 0)], bulk=True)
    assert game.call("sample", 0, 999, 0)["cost"] == pytest.approx(999, rel=0.01)
    assert run("reach", "w", "0,0", "9,0", "--redis", url) == "reachable\n"

    server.redis.client_kill_filter(_type="normal")
    assert game.ok(path_job("w"))["answers"][0]["cost"] == 4


def test_a_server_that_cannot_be_trusted_is_refused(certify, start_tls_redis, start_redis, run):
    cert, key = certify("redis", "IP:127.0.0.1")
    other, _ = certify("other", "IP:127.0.0.1")
    port = start_tls_redis(cert, key, clients_need_cert=True).port
    own = f"&cert={cert}&key={key}"
    for url, cause in {
        f"rediss://127.0.0.1:{port}": "TLS: self-signed certificate",
        f"rediss://127.0.0.1:{port}?ca={other}{own}": "TLS: self-signed certificate",
        f"rediss://localhost:{port}?ca={cert}{own}": "TLS: the certificate is for another host",
        f"rediss://127.0.0.1:{port}?ca={cert}": "certificate required",
        f"rediss://127.0.0.1:{port}?ca={cert}.missing": "cannot read the CA certificates",
    }.items():
        assert cause in run("status", "--redis", url, status=1)
    plain = f"rediss://127.0.0.1:{start_redis(tcp=True).port}"
    assert "speak TLS" in run("status", "--redis", plain, status=1)


def test_redirects_are_checked_against_the_configured_name(
    certify, start_tls_redis, start_worker, run
):
    """As with managed clusters, MOVED gives an address that the certificate does not list."""
    cert, key = certify("redis", "DNS:localhost")
    nodes = start_cluster(lambda *arguments: start_tls_redis(cert, key, *arguments))
    home = nodes[2]
    assert cluster(home, "KEYSLOT", "a") // 5462 == 2
    flags = ["--redis", f"rediss://localhost:{nodes[0].port}?ca={cert}", "--partition", "a"]
    worker = start_worker(flags[1], partitions=["a"])
    Client(home.redis, "a").create("w")
    assert run("reach", "w", "0,0", "4,0", *flags) == "reachable\n"
    worker.stop()

    stranger, stranger_key = certify("stranger", "DNS:elsewhere.invalid")
    home.redis.execute_command(
        "CONFIG SET", "tls-cert-file", str(stranger), "tls-key-file", str(stranger_key)
    )
    both = cert.with_name("both.pem")
    both.write_text(cert.read_text() + stranger.read_text())
    flags[1] = f"rediss://localhost:{nodes[0].port}?ca={both}"
    refusal = f"127.0.0.1:{home.port}: TLS: the certificate is for another host"
    assert refusal in run("status", *flags, status=1)


def test_sentinels_and_their_primary_are_reached_over_tls(certify, start_tls_redis, start_worker):
    cert, key = certify("redis", "DNS:localhost")
    primary = start_tls_redis(cert, key)
    watch = f"sentinel monitor games 127.0.0.1 {primary.port} 1\n"
    sentinel = start_tls_redis(cert, key, "--sentinel", config=watch)
    wait_until(lambda: sentinel.redis.sentinel_get_master_addr_by_name("games"), "the sentinel")
    start_worker(f"rediss+sentinel://localhost:{sentinel.port}/games?ca={cert}")
    client = Client(primary.redis)
    client.create("w")
    assert client.cost("w") == 4
