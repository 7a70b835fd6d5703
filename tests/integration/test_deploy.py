"""What the files in deploy/ assume of the program."""

import http.client
import pathlib
import re
import socket

import pytest
from harness import free_port

DEPLOY = pathlib.Path(__file__).parents[2] / "deploy"


def fetch(host, port, page):
    connection = http.client.HTTPConnection(host, port)
    connection.request("GET", page)
    return connection.getresponse().read().decode()


@pytest.fixture
def port(server, start_worker):
    number = free_port()
    start_worker(server.url, arguments=["--http", f":{number}"]).wait_for_log("serving")
    return number


def test_a_port_without_a_host_takes_ipv4_and_ipv6(port):
    assert fetch("127.0.0.1", port, "/healthz") == "ok\n"
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    assert fetch("::1", port, "/healthz") == "ok\n"


def test_alerts_use_only_metrics_and_labels_that_a_worker_exports(port):
    metrics = fetch("127.0.0.1", port, "/metrics")
    expressions = re.findall(r"expr: (.*)", (DEPLOY / "alerts.yaml").read_text())
    assert expressions
    for expression in expressions:
        names = re.findall(r"pathyard_\w+", expression)
        assert names and all(f"# TYPE {name} " in metrics for name in names), expression
        assert all(label in metrics for label in re.findall(r'\w+="\w+"', expression)), expression
