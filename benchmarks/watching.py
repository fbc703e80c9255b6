"""The time and peak memory of a command, with the Neo4j of its workspace."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from trusttrace.machine import GIB


class Watched(NamedTuple):
    started: float  # Unix time
    seconds: float
    samples: list[tuple[float, int]]  # Unix time, resident bytes

    def peak_gib(self, start=0.0, end=float("inf")):
        return max((size for moment, size in self.samples if start <= moment <= end + 0.2), default=0) / GIB


def command_line(workspace, *arguments):
    return [sys.executable, "-m", "trusttrace", "--workspace", str(workspace), *map(str, arguments)]


def watched(command, server=None):
    """Memory is summed over the command, the processes that it starts, and `server` if that is up already."""
    started, samples = time.time(), []
    earlier = {server.process()} - {None} if server else set()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while True:
        size = 0
        with suppress(psutil.NoSuchProcess):
            for each in {process, *process.children(recursive=True), *earlier}:
                with suppress(psutil.NoSuchProcess):
                    size += each.memory_info().rss
        samples.append((time.time(), size))
        with suppress(psutil.TimeoutExpired):
            if status := process.wait(0.2):
                raise RuntimeError(f"{command} ended with {status}.")
            return Watched(started, time.time() - started, samples)
