"""Stops a managed server that nobody uses, and restarts one that is stuck in a query.

It runs beside the server as `python -m`, and ends with it.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from trusttrace.graph.server.process import end, find_server, is_alive


def watch(home: Path, instance: str, idle_seconds: float) -> None:
    state, restart = home / "server.json", home / f"restart-{instance}"
    for _ in range(20):
        time.sleep(0.5)
        if server := find_server(home, instance):
            break
    else:
        return
    last_client = time.time()
    while is_alive(server):
        try:
            port = json.loads(state.read_text())["port"]
            # Every command touches the file, so one that came and went between two looks counts too.
            last_client = max(last_client, state.stat().st_mtime)
        except FileNotFoundError:
            # The workspace was deleted. A graceful stop would write into whatever takes its place.
            end(server, grace_seconds=0)
            return
        if restart.exists():
            with suppress(Timeout), FileLock(home / "writer.lock", 0):
                _restart(server, home)
        elif _has_client(server, port):
            last_client = time.time()
        elif time.time() - last_client > idle_seconds:
            with suppress(Timeout), FileLock(home / "writer.lock", 0), FileLock(home / "server.lock", 0):
                if time.time() - state.stat().st_mtime > idle_seconds:
                    end(server)
                    state.unlink()
        time.sleep(min(2.0, idle_seconds / 4))
    restart.unlink(missing_ok=True)


def _restart(server: psutil.Process, home: Path) -> None:
    from trusttrace.graph.server.managed import ManagedServer
    from trusttrace.settings import read_settings
    from trusttrace.workspace import Workspace

    workspace = Workspace(home.parent)
    end(server, grace_seconds=0)
    ManagedServer(workspace, read_settings(workspace.settings)).start()


def _has_client(server: psutil.Process, port: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        sockets = server.net_connections("tcp")
        return any(
            socket.laddr.port == port and socket.status == psutil.CONN_ESTABLISHED for socket in sockets
        )
    return False


if __name__ == "__main__":
    watch(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
