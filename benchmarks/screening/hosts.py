"""A Dask cluster whose workers each have a network namespace of their own, joined by a bridge. It needs Linux and root.

The caller must be in a namespace of its own too, so nothing is changed on the machine, and nothing can reach in.
"""

import os
import re
import secrets
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from distributed import Client

from trusttrace.machine import GIB

SCHEDULER = "tcp://10.77.0.1:8786"
_INSIDE = "TRUSTTRACE_BENCHMARK_NAMESPACE"


def enter_own_namespace(module):
    """Start this program again in one, unless it is there."""
    if _INSIDE not in os.environ:
        command = ["unshare", "--net", sys.executable, "-m", module, *sys.argv[1:]]
        os.execvpe(command[0], command, os.environ | {_INSIDE: "1"})
    _ip(
        "link set lo up",
        "link add name hub type bridge",
        "address add 10.77.0.1/24 dev hub",
        "link set hub up",
    )


def _ip(*commands, within=()):
    subprocess.run([*within, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


class Host:
    def __init__(self, number, gib, folder):
        # The shell holds the namespace, and becomes the Dask worker once it has an address.
        worker = _dask("worker", SCHEDULER, "--nthreads=1", f"--memory-limit={gib}GiB", "--no-nanny")
        self._process = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", 'echo; read line; exec "$@"', "-", *worker],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=os.environ
            | {"OMP_NUM_THREADS": "1", "MALLOC_TRIM_THRESHOLD_": "65536"},  # as a nanny sets them
        )
        self._process.stdout.readline()
        pid, cable = self._process.pid, f"to{secrets.token_hex(4)}"
        _ip(f"link add name {cable} type veth peer name eth0 netns {pid}", f"link set {cable} master hub up")
        own = "link set lo up", f"address add 10.77.0.{number + 2}/24 dev eth0", "link set eth0 up"
        _ip(*own, within=["nsenter", f"--target={pid}", "--net"])
        self._process.stdin.close()

    def peak_gib(self):
        """None once it is dead."""
        found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{self._process.pid}/status").read_text())
        return found and int(found[1]) * 1024 / GIB

    def kill(self):
        self._process.send_signal(signal.SIGKILL)

    def close(self):
        with suppress(ProcessLookupError):
            self.kill()
        self._process.wait()


def _dask(*arguments):
    return [sys.executable, "-m", "dask", *arguments, "--no-dashboard"]


@contextmanager
def cluster_of(count, gib, folder):
    with ExitStack() as stack:
        command = _dask("scheduler", f"--host={SCHEDULER}")
        scheduler = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=folder))
        stack.callback(scheduler.kill)
        hosts = []
        for number in range(count):
            hosts.append(Host(number, gib, folder))
            stack.callback(hosts[-1].close)
        with Client(SCHEDULER, timeout=60) as client:
            client.wait_for_workers(count, timeout=60)
        yield hosts
    time.sleep(1)  # the kernel removes a namespace's devices a little later
