"""What can be measured of a process from outside."""

import os
import pathlib
import re
import subprocess

from harness import Worker, free_port, http_get, read_metric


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
        self._port = free_port()
        arguments = ["--http", f"127.0.0.1:{self._port}"]
        super().__init__(program, url, log, None, partitions, arguments, environment)

    def status(self, field: str) -> int:
        """A number from /proc/PID/status, where sizes are in KiB; 0 if the worker has ended."""
        match = re.search(rf"^{field}:\s*(\d+)", proc_file(self.process, "status"), re.M)
        return int(match[1]) if match else 0

    def is_ready(self) -> bool:
        assert self.process.poll() is None, self.log()
        try:
            return http_get(self._port, "/readyz")[0] == 200
        except ConnectionError:
            return False

    def metric(self, name: str) -> float:
        return read_metric(self._port, name)
