"""What can be measured of a process from outside."""

import contextlib
import http.client
import os
import pathlib
import re
import subprocess

from harness import Worker, free_port


def proc_file(process: subprocess.Popen[bytes], name: str) -> str:
    """A file of the process's in /proc, or nothing if it has ended."""
    try:
        return pathlib.Path(f"/proc/{process.pid}/{name}").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    """User and system time."""
    ticks = proc_file(process, "stat").rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


class WatchedWorker(Worker):
    """A worker with the default number of threads, and its HTTP pages on a loopback port."""

    def __init__(
        self,
        program: str,
        url: str,
        log: pathlib.Path,
        partitions: list[str],
        environment: dict[str, str],
    ) -> None:
        self._address = f"127.0.0.1:{free_port()}"
        arguments = ["--http", self._address]
        super().__init__(program, url, log, None, partitions, arguments, environment)

    def status(self, field: str) -> int:
        """A number from /proc/PID/status, where sizes are in KiB; 0 if the worker has ended."""
        match = re.search(rf"^{field}:\s*(\d+)", proc_file(self.process, "status"), re.M)
        return int(match[1]) if match else 0

    def is_ready(self) -> bool:
        assert self.process.poll() is None, self.log()
        try:
            return self._get("/readyz")[0] == http.HTTPStatus.OK
        except ConnectionError:
            return False

    def metric(self, name: str) -> float:
        """The sum over its labels; 0 if this release lacks it."""
        pattern = rf"^pathyard_{name}(?:{{.*}})? (\S+)$"
        return sum(map(float, re.findall(pattern, self._get("/metrics")[1], re.M)))

    def _get(self, page: str) -> tuple[int, str]:
        with contextlib.closing(http.client.HTTPConnection(self._address, timeout=10)) as server:
            server.request("GET", page)
            response = server.getresponse()
            return response.status, response.read().decode()
