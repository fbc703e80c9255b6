"""Commands whose client and server are killed together, as by a power cut or the end of a container.

A scene is a command and the workspace that it starts from. A trial works on a copy of that workspace.
"""

import logging
import multiprocessing
import os
import re
import shutil
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from tests.support import content, small_marketplace, work
from trusttrace.api import Engine
from trusttrace.cli.main import main
from trusttrace.graph import schema
from trusttrace.graph.connection import Graph
from trusttrace.graph.server.process import is_alive
from trusttrace.jobs.loading import load
from trusttrace.jobs.session.context import Context
from trusttrace.progress import log

SETTINGS = {"heap_mib": 384, "page_cache_mib": 32, "salt": "salt"}

# Importing takes as long as a small command, so each client is forked from a process that has done it.
_CLIENTS = multiprocessing.get_context("forkserver")
_CLIENTS.set_forkserver_preload(
    [__name__, "trusttrace.cli.app", "trusttrace.jobs.screening.screen", "trusttrace.jobs.screening.run"]
)


def _client(folder, arguments):
    """The command line, where 2,000 rows are worth a bulk import. It notes when each step and statement begins."""
    os.chdir(folder)
    os.environ.pop("TRUSTTRACE_URI", None)
    os.environ.update({f"TRUSTTRACE_{name.upper()}": str(value) for name, value in SETTINGS.items()})
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(os.open("messages", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    log.addHandler(events := logging.FileHandler("events"))
    events.setFormatter(logging.Formatter("%(created)f %(message)s"))
    run = Graph.run

    def noting(graph, text, *arguments, **keywords):
        events.emit(logging.makeLogRecord({"msg": " ".join(text.split())}))
        return run(graph, text, *arguments, **keywords)

    Graph.run, load.BULK_ROWS = noting, 2000
    main(arguments)


@dataclass
class Scene:
    command: list[str]
    start: Path | None  # the workspace to copy
    opens: str  # the event with which the part to disturb begins
    closes: str | None = None  # and with which it ends, if that is before the command does
    is_up: bool = True  # whether the server runs when the command begins


def write_files(folder):
    honest, ring = small_marketplace()
    decided = honest[honest["status"] == "pending"].assign(status="approved")
    (folder / "accounts.csv").write_text("worker,country\nw1,NZ\n")
    honest.to_csv(folder / "yesterday.csv", index=False)
    pd.concat([decided, ring, work(500, seed=5)]).to_csv(folder / "today.csv", index=False)


class Trial:
    def __init__(self, scene, folder):
        self.scene, self.folder = scene, folder
        self.workspace, self._events = folder / "workspace", folder / "events"
        shutil.rmtree(self.workspace, ignore_errors=True)
        if scene.start:
            shutil.copytree(scene.start, self.workspace)
        self.trust = Engine(Context(self.workspace, unset=["uri"], **SETTINGS))

    def __enter__(self):
        if self.scene.start and self.scene.is_up:
            self.trust.context.server.start()
        return self

    def __exit__(self, *exception):
        self.trust.close()
        self._kill(self._processes())

    def _begin(self):
        self._events.write_text("")
        client = _CLIENTS.Process(
            target=_client, args=[self.folder, ["--workspace", "workspace", *self.scene.command]]
        )
        client.start()
        return client

    def events(self):
        """The time and text of each, from the one that opens the part to disturb to the one that closes it."""
        events = re.findall(r"^(\d+\.\d+) (.*)\n", self._events.read_text(), re.MULTILINE)
        events = list(dropwhile(lambda event: self.scene.opens not in event[1], events))
        closing = (
            at for at, (_, text) in enumerate(events) if self.scene.closes and self.scene.closes in text
        )
        return [(float(time), text) for time, text in events[: next(closing, len(events)) + 1]]

    def _processes(self):
        """The server and its watchdog, which this trial or its client started. They run in its workspace."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if Path(process.cwd()).is_relative_to(self.workspace):
                    found.append(process)
        return found

    def _kill(self, processes):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        while any(map(is_alive, processes)):
            time.sleep(0.01)

    def run(self):
        """Run the command to its end. Return the seconds from each event of the part to disturb to the next."""
        client = self._begin()
        client.join()
        assert client.exitcode == 0, (self.folder / "messages").read_text()
        return np.diff([time for time, _ in self.events()]).tolist()

    def cut(self, event=0, seconds=0.0, once_there=""):
        """Kill everything this long after an event, or at the next one, or when a file of the workspace appears.

        Return whether the command was still running.
        """
        client = self._begin()

        def wait_until(condition):
            while client.is_alive() and not condition():
                time.sleep(0.005)

        wait_until(lambda: len(self.events()) > event and (self.workspace / once_there).exists())
        deadline = time.monotonic() + seconds
        wait_until(lambda: time.monotonic() >= deadline or len(self.events()) > event + 1)
        try:
            (process := psutil.Process(client.pid)).suspend()  # so that it starts nothing more
            self._kill([*self._processes(), *process.children(recursive=True), process])
        except psutil.NoSuchProcess:
            pass
        client.join()
        return client.exitcode == -signal.SIGKILL

    def outcome(self):
        """The graph, the loads that stand, the constraints and the workspace's own files."""
        graph, workspace = self.trust.context.graph, self.trust.context.workspace
        files = {path.name: path.read_bytes() for path in workspace.own_files()}
        facts = [fact for fact in content(graph).elements() if fact[0] != "Forgotten"]  # whose salt is random
        return sorted(facts), self.trust.loads()["files"].tolist(), set(schema.statements_made(graph)), files
