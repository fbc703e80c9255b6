"""A screen on more and more Dask workers, each on a host of its own, and then with one of them killed.

python -m benchmarks.screening.cluster [--transactions N | --workspace FOLDER] [--workers 2 4 8] [--memory GIB]

It fails unless every run gives one machine's verdicts and reasons, and its `spam_probability` to 1e-5.
"""

import argparse
import json
import os
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import trusttrace
from benchmarks.commands.tables import markdown
from benchmarks.generated import generated_table
from benchmarks.screening.hosts import SCHEDULER, cluster_of, enter_own_namespace
from benchmarks.watching import command_line, watched
from tests.support import small_marketplace

# A figure that a rule names is stored exactly. Else a night's tolerance would hide a gap.
EXACTLY = {"name": "exactly", "decision": "review", "when": "spam_probability > 0.99"}


def compared(workspace, folder, options):
    environment = os.environ | {"TRUSTTRACE_RULES": json.dumps([EXACTLY])}

    def screened(*arguments):
        run = watched(
            command_line(workspace, "screen", "--out", folder / "out.csv", *arguments), env=environment
        )
        columns = ["worker", "verdict", "reason", "spam_probability"]
        return pd.read_csv(folder / "out.csv", index_col=0, usecols=columns).sort_index(), run

    def on_cluster(count, kill_after=None):
        with cluster_of(count, options.memory, folder) as hosts:
            killing = threading.Timer(kill_after, hosts[0].kill)
            killing.start()
            try:
                found, run = screened("--cluster", SCHEDULER, "--cluster-folder", folder)
            finally:
                killing.cancel()
            peaks = [peak for host in hosts if (peak := host.peak_gib())]
        gap = (found.pop("spam_probability") - chances).abs().max(skipna=False)
        figures = {
            "Workers": count,
            "Killed": count - len(peaks),
            "Seconds": run.seconds,
            "Client's GiB": run.client_gib(),
            "Median worker's GiB": np.median(peaks),
            "Largest worker's GiB": max(peaks),
            "Largest gap": gap,
            "Same": found.equals(expected) and gap <= 1e-5,
        }
        print(figures, file=sys.stderr)
        return figures

    expected, _ = screened()
    chances = expected.pop("spam_probability")
    print(f"One machine: {expected['verdict'].value_counts().to_dict()}")
    rows = [on_cluster(count) for count in options.workers]
    middle = rows[len(rows) // 2]
    return pd.DataFrame([*rows, on_cluster(middle["Workers"], kill_after=0.6 * middle["Seconds"])])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transactions", type=int, default=10_000_000)
    parser.add_argument("--workspace", type=Path, help="One that is loaded, and whose server is stopped.")
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 4, 8])
    parser.add_argument("--memory", type=float, default=4, help="GiB for each Dask worker")
    options = parser.parse_args()
    enter_own_namespace(__spec__.name)
    with (
        TemporaryDirectory() as folder,
        trusttrace.open(options.workspace or Path(folder, "workspace")) as trust,
    ):
        try:
            if not options.workspace:
                trust.screen(generated_table(options.transactions), *small_marketplace())
            table = compared(trust.context.workspace.root, Path(folder), options)
        finally:
            trust.stop()
    print(markdown(table.astype(dict.fromkeys(["Workers", "Killed", "Same"], "str")).set_index("Workers")))
    sys.exit(not (table["Same"].all() and table["Killed"].iloc[-1]))


if __name__ == "__main__":
    main()
