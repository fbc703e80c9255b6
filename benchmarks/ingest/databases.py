"""`load` from PostgreSQL beside the same rows from its CSV, and then a night with nothing new and one with 1% more.

python -m benchmarks.ingest.databases [--rows N]

CPU seconds count the command, Neo4j and PostgreSQL.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil

import trusttrace
from benchmarks.generated import generated_table
from benchmarks.watching import command_line, watched
from tests.loading.postgresql import running_postgresql

QUERY = "SELECT * FROM work"


def insert(server, rows, file):
    rows.to_csv(file, index=False)
    server.psql(f"\\copy work FROM '{file}' CSV HEADER")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    count = parser.parse_args().rows
    rows, costs, graphs = generated_table(count + count // 100), {}, []
    with TemporaryDirectory() as name, running_postgresql() as server:
        folder = Path(name)
        postmaster = psutil.Process(int((server.folder / "data/postmaster.pid").read_text().split()[0]))

        def database_seconds():
            times = postmaster.cpu_times()  # each connection's process has ended by now
            return times.children_user + times.children_system

        def load(label, workspace, *arguments):
            before, run = database_seconds(), watched(command_line(workspace, "load", *arguments), workspace)
            costs[label] = {"seconds": run.seconds, "CPU": run.cpu_seconds + database_seconds() - before}
            costs[label] |= {"of it PostgreSQL": database_seconds() - before, "GiB": run.peak_gib()}

        server.psql(
            "CREATE TABLE work (id bigint, requester text, worker text, status text, time timestamptz)"
        )
        insert(server, rows[:count], folder / "rows.csv")
        server.psql("VACUUM ANALYZE work")
        server.psql(f"\\copy ({QUERY}) TO '{folder / 'work.csv'}' CSV HEADER")
        # PostgreSQL goes first, so that any cache that is still cold counts against it.
        sources = {"PostgreSQL": [server.url, "--sql", QUERY], "CSV": [folder / "work.csv"]}
        for label, source in sources.items():
            workspace = folder / label
            try:
                load(label, workspace, *source)
                with trusttrace.open(workspace) as trust:
                    graphs.append(trust.export_transactions())
                load(f"{label}, nothing new", workspace, *source)
                if label == "PostgreSQL":
                    insert(server, rows[count:], folder / "rows.csv")
                    load("PostgreSQL, 1% more", workspace, *source)
            finally:
                subprocess.run(command_line(workspace, "db", "stop"), check=True, stderr=subprocess.DEVNULL)
    table = pd.DataFrame(costs).T
    print(table.round(1).to_string())
    ratio, same = table.loc["PostgreSQL"] / table.loc["CSV"], graphs[0].equals(graphs[1])
    print(f"=> PostgreSQL over CSV: {ratio['seconds']:.2f} in seconds, {ratio['CPU']:.2f} in CPU")
    print(f"=> the same {len(graphs[0]):,} transactions: {same}")
    sys.exit(0 if same and ratio["CPU"] <= 1.5 else 1)


if __name__ == "__main__":
    main()
