"""The whole job, from a file to tags in the graph: each stage's time and peak memory, beside Neo4j's floors.

    python -m benchmarks.screening.whole_job DATA [--graphs epinions 1000000 10000000] [--no-peers]

It ends with `benchmarks.trust.kernels`, which sets the kernels beside SciPy, networkx, Cypher and random walks.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import trusttrace
from benchmarks import networks
from benchmarks.generated import generated_table
from benchmarks.screening import floors
from benchmarks.watching import command_line, watched
from trusttrace.machine import GIB

# The command line, noting when each of its steps begins.
NOTING = """
import json, logging, sys
from trusttrace.cli.main import main

class Noting(logging.Handler):
    def emit(self, record):
        if hasattr(record, "progress"):
            step = (record.progress or "").partition(":")[0]
            print(json.dumps([record.created, step]), file=notes, flush=True)

notes = open(sys.argv[1], "w")
logging.getLogger("trusttrace").addHandler(Noting())
main(sys.argv[2:])
"""


def screened(name, trust, folder, *files):
    arguments = [
        "--workspace",
        trust.context.workspace.root,
        "screen",
        *files,
        "--out",
        folder / "verdicts.csv",
    ]
    run = watched([sys.executable, "-c", NOTING, folder / "steps", *arguments], trust.context.server)
    notes = [(run.started, ""), *map(json.loads, (folder / "steps").read_text().splitlines())]
    ends = [moment for moment, _ in notes[1:]] + [run.started + run.seconds]
    spans = [
        (step or "other", end - start, run.peak_gib(start, end))
        for (start, step), end in zip(notes, ends, strict=True)
    ]
    stages = pd.DataFrame(spans, columns=["stage", "seconds", "GiB"]).groupby("stage", sort=False)
    print(stages.agg({"seconds": "sum", "GiB": "max"}).round(1).to_string())
    print(f"=> {name}: {run.seconds:.1f} s, {run.peak_gib():.2f} GiB with the server", flush=True)
    return run


def start_up(workspace, worker):
    commands = {
        "import neo4j, pandas": [sys.executable, "-c", "import neo4j, pandas"],
        "--help": command_line(workspace, "--help"),
        "score": command_line(workspace, "score", worker),
    }
    seconds = {name: [] for name in commands}
    for _ in range(7):
        for name, command in commands.items():
            started = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            seconds[name].append(time.perf_counter() - started)
    medians = pd.DataFrame(seconds).median()
    for name, median in medians.items():
        print(f"=> {name}: {median:.2f} s, {median / medians.iloc[0]:.2f} times the imports")


def prepared(graph, data, folder):
    """The table for the floors and the file to screen."""
    if graph == "epinions":
        return networks.ratings(data, graph), data / "networks" / "epinions.txt.gz"
    table = generated_table(int(graph))
    table.to_csv(file := folder / "transactions.csv", index=False)
    return table.assign(outcome=(table["status"] == "approved").astype(float)), file


@contextmanager
def fresh_workspace(folder):
    with trusttrace.open(folder / "workspace") as trust:
        try:
            yield trust
        finally:
            trust.context.server.stop(grace_seconds=0)
    shutil.rmtree(folder / "workspace")


def one_percent_more(file, folder):
    """A random hundredth of Epinions is held back from a first screen, and then added."""
    rows = pd.read_csv(file, sep="\t", comment="#", header=None)
    held_back = rows.sample(frac=0.01, random_state=0)
    for name, part in (("most.tsv", rows.drop(held_back.index)), ("more.tsv", held_back)):
        part.to_csv(folder / name, sep="\t", header=False, index=False)
    with fresh_workspace(folder) as trust:
        first = screened("99%", trust, folder, folder / "most.tsv")
        later = screened("1% more", trust, folder, folder / "more.tsv")
        print(f"=> 1% more costs {later.seconds / first.seconds:.2f} of the first screen")
        start_up(trust.context.workspace.root, rows.iloc[0, 1])


def beside(peer, seconds, floor, first):
    print(f"=> {peer}: {pd.Series(seconds).round(1).to_dict()}")
    print(f"=> the first screen is {first.seconds / floor:.2f} times {floor:.1f} s", flush=True)


def measure(graph, data, folder, peers):
    table, file = prepared(graph, data, folder)
    print(f"\n{graph}: {len(table):,} transactions, {table['worker'].nunique():,} workers", flush=True)
    with fresh_workspace(folder) as trust:
        first = screened("first screen", trust, folder, file)
        stored = sum(path.stat().st_size for path in trust.context.server.home.glob("data/databases/**/*"))
        print(f"=> the store takes {stored / GIB:.2f} GiB", flush=True)
        screened("again, with nothing new", trust, folder)
    if graph == "epinions":
        one_percent_more(file, folder)
    if peers:
        seconds = floors.imported(table, folder / "imported")
        beside("Neo4j alone", seconds, seconds["importer"] + seconds["constraints"], first)
    if peers and graph == "epinions":
        seconds = floors.merged(table, folder / "merged")
        beside("UNWIND and MERGE", seconds, sum(seconds.values()), first)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--graphs", nargs="+", default=["epinions", "1000000", "10000000"])
    parser.add_argument("--no-peers", action="store_true", help="leave out the floors")
    parser.add_argument("--no-kernels", action="store_true", help="leave out benchmarks.kernels")
    options = parser.parse_args()
    for graph in options.graphs:
        with TemporaryDirectory() as folder:
            measure(graph, options.data, Path(folder), not options.no_peers)
    if not options.no_kernels:
        subprocess.run([sys.executable, "-m", "benchmarks.trust.kernels", options.data], check=True)


if __name__ == "__main__":
    main()
