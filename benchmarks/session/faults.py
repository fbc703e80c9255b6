"""Disturb a nightly job, run it again, and compare the graph with that of an undisturbed run.

    python -m benchmarks.session.faults [--moments N] [--only KIND ...]

A first job goes through the bulk importer, and a later one over Bolt. A quarter of the kills hit the first.
The full disk is a tmpfs of this command's own, so that part needs the right to mount one.
"""

import argparse
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

import trusttrace
from tests.session.relay import dropping_relay
from tests.support import content, small_marketplace, work
from trusttrace.jobs.loading.load import BULK_ROWS


class Job:
    """`screen FILE` in a workspace that `reset` brings back to where the job starts."""

    def __init__(self, folder, yesterday, today):
        self.workspace, self.file, self.yesterday = folder / "workspace", folder / "today.csv", yesterday
        today.to_csv(self.file, index=False)
        self.trust = trusttrace.open(self.workspace)
        self.server = self.trust.context.server
        self.reset()
        started = time.perf_counter()
        self.finish()
        self.seconds, self.expected = time.perf_counter() - started, content(self.trust.context.graph)

    def reset(self):
        if self.yesterday is not None and self.server.has_store():
            self.trust.context.graph.run("MATCH (n) DETACH DELETE n", write=True)
        else:
            self.close()
            shutil.rmtree(self.workspace, ignore_errors=True)
        if self.yesterday is not None:
            self.trust.screen(self.yesterday)

    def start(self, *options, **environment):
        command = [sys.executable, "-m", "trusttrace", "--workspace", self.workspace, *options]
        variables = psutil.Process().environ() | environment
        return psutil.Popen(
            [*command, "screen", self.file],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env=variables,
        )

    def finish(self):
        client = self.start()
        if (messages := client.communicate()[1]) and client.returncode:
            raise RuntimeError(messages)

    def recovers(self, name, client):
        messages = client.communicate()[1]
        clear = "Traceback" not in messages and (client.returncode <= 0 or "Error: " in messages)
        self.finish()
        same = content(self.trust.context.graph) == self.expected
        error = messages.partition("Error: ")[2][:150].strip() if clear else messages
        print(
            f"{name}: exit {client.returncode}, {'same graph' if same else 'ANOTHER GRAPH'}. {error}",
            flush=True,
        )
        return clear and same

    def close(self):
        self.trust.close()
        self.server.stop(grace_seconds=0)


@contextmanager
def job(folder, first=False):
    honest, ring = small_marketplace()
    more = work(BULK_ROWS if first else 12_000, seed=5, requesters=300, workers=3000)
    decided = honest[honest["status"] == "pending"].assign(status="approved")
    prepared = Job(folder, None if first else honest, pd.concat([decided, ring, more]))
    try:
        yield prepared
    finally:
        prepared.close()


def kill(prepared, victim, share):
    prepared.reset()
    started, client = time.perf_counter(), prepared.start()
    with suppress(psutil.TimeoutExpired):
        client.wait(share * prepared.seconds)
    targets = [client]
    while victim == "server" and client.poll() is None:
        # Before the server, a first job runs the importer. Whichever JVM is at work gets the signal.
        with suppress(psutil.NoSuchProcess):
            own = [child for child in client.children() if child.name() == "java"]
            if targets := own or list(filter(None, [prepared.server.process()])):
                break
        time.sleep(0.05)
    if client.poll() is not None:  # the job was faster this time, and a miss proves nothing
        prepared.seconds = 0.95 * min(prepared.seconds, time.perf_counter() - started)
        return kill(prepared, victim, share)
    for target in targets:
        with suppress(psutil.NoSuchProcess):
            target.kill()
    kind = "first" if prepared.yesterday is None else "later"
    return prepared.recovers(f"{victim} killed at {share:.0%} of a {kind} job", client)


def kills(folder, victims, moments):
    rng = np.random.default_rng(0)
    for first, count in ((False, moments - moments // 4), (True, moments // 4)):
        with job(folder, first) as prepared:
            for victim in victims:
                # One moment in each equal part of the job, so that no stage is passed over.
                for share in (np.arange(count) + rng.random(count)) / count:
                    yield kill(prepared, victim, share)
        shutil.rmtree(prepared.workspace)


def dropped_connections(folder):
    with job(folder) as prepared:
        for after_bytes in (300_000, 2_000_000):
            prepared.reset()
            with dropping_relay(prepared.server.start(), after_bytes) as uri:
                client = prepared.start("--uri", uri, NEO4J_PASSWORD=prepared.server.password)
                client.wait()
            yield prepared.recovers(f"dropped after {after_bytes:,} bytes", client) and client.returncode == 1
    shutil.rmtree(prepared.workspace)


def full_disks(folder):
    (volume := folder / "volume").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", volume], check=True)
    try:
        for first in (False, True):
            with job(volume, first) as prepared:
                prepared.reset()
                (filler := volume / "filler").write_bytes(bytes(shutil.disk_usage(volume).free - 2**21))
                client = prepared.start()
                client.wait()
                filler.unlink()
                yield prepared.recovers("disk full", client) and client.returncode == 1
            shutil.rmtree(prepared.workspace)
    finally:
        subprocess.run(["umount", "--lazy", volume], check=True)


def main():
    kinds = ["client", "server", "connection", "disk"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--moments", type=int, default=20, help="kills of the client, and as many of the server"
    )
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder, results = Path(name), []
        if victims := [kind for kind in options.only if kind in ("client", "server")]:
            results += kills(folder, victims, options.moments)
        if "connection" in options.only:
            results += dropped_connections(folder)
        if "disk" in options.only:
            results += full_disks(folder)
    print(f"{sum(results)} of {len(results)} ended clearly, and a rerun gave the same graph.")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
