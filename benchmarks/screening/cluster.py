"""A screen on Dask workers that each have less memory than it needs on one machine, with one of them killed.

python -m benchmarks.screening.cluster [--transactions N] [--workers N] [--memory GIB]
"""

import argparse
import logging
import shutil
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from distributed import LocalCluster

import trusttrace
from benchmarks.generated import generated_table
from benchmarks.watching import command_line, watched
from tests.support import small_marketplace
from trusttrace.machine import GIB


def compare(trust, folder, options):
    def screened(name, *arguments):
        run = watched(
            command_line(trust.context.workspace.root, "screen", "--out", folder / "out.csv", *arguments)
        )
        print(f"=> {name}: {run.seconds:.0f} s, and {run.peak_gib():.2f} GiB in the client", flush=True)
        return pd.read_csv(folder / "out.csv", index_col="worker", dtype={"ring": str}).sort_index(), run

    shutil.rmtree(trust.context.workspace.cache)  # or the last run would merely be repeated
    expected, alone = screened("one machine")
    with LocalCluster(
        n_workers=options.workers,
        threads_per_worker=1,
        memory_limit=int(options.memory * GIB),
        dashboard_address="127.0.0.1:0",
        local_directory=folder,
        silence_logs=logging.ERROR,
    ) as cluster:
        name = f"{options.workers} Dask workers of {options.memory:g} GiB"
        found, run = screened(name, "--cluster", cluster.scheduler_address)
        killing = threading.Timer(run.seconds / 2, lambda: psutil.Process(cluster.workers[0].pid).kill())
        killing.start()
        disturbed, _ = screened("the same, with one killed half-way", "--cluster", cluster.scheduler_address)
        killed = killing.finished.is_set()
        killing.cancel()
    same = all(table["verdict"].equals(expected["verdict"]) for table in (found, disturbed))
    gap = max(
        (table["spam_probability"] - expected["spam_probability"]).abs().max() for table in (found, disturbed)
    )
    print(f"=> {expected['verdict'].value_counts().to_dict()}")
    print(f"=> the same verdicts: {same}; probabilities differ by {gap:g}")
    return same and gap <= 1e-5 and killed and alone.peak_gib() > options.memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transactions", type=int, default=4_000_000)
    parser.add_argument("--workers", type=int, default=3)
    parser.add_argument("--memory", type=float, default=1.5, help="GiB for each Dask worker")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, trusttrace.open(Path(folder, "workspace")) as trust:
        try:
            trust.screen(generated_table(options.transactions), *small_marketplace())
            passed = compare(trust, Path(folder), options)
        finally:
            trust.context.server.stop(grace_seconds=0)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
