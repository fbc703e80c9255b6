"""What Neo4j alone needs for a table of requester, worker, outcome and perhaps id and time.

    python -m benchmarks.screening.floors DATA [--graphs epinions 100000 10000000]

Both floors store the facts and the trust edges under the constraints that trusttrace has, and no verdicts.
"""

import argparse
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks import networks
from benchmarks.generated import generated_table
from trusttrace.graph import schema
from trusttrace.graph.connection import Address, Graph
from trusttrace.graph.server.java import run_admin
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.graph.statements import batches, records
from trusttrace.settings import Settings
from trusttrace.workspace import Workspace

BATCH = 20_000
MERGE = """
UNWIND $rows AS row
MERGE (r:Requester {id: row.requester})
MERGE (w:Worker {id: row.worker})
MERGE (r)-[t:TRANSACTED {key: row.key}]->(w) SET t.outcome = row.outcome
"""
TRUST = """
UNWIND $rows AS row
MATCH (r:Requester {id: row.requester}), (w:Worker {id: row.worker})
MERGE (r)-[e:KIND]->(w)
SET e.approved = row.approved, e.decided = row.decided, e.direct_trust = row.direct_trust
"""
APPEND = """
UNWIND $rows AS row
MATCH (r:Requester {id: row.requester}), (w:Worker {id: row.worker})
CREATE (r)-[:TRANSACTED {key: row.key, outcome: row.outcome, time: datetime()}]->(w)
CREATE (r)-[:TRUSTS {approved: row.outcome, decided: 1, direct_trust: row.outcome}]->(w)
"""
RESCALE = [
    "MATCH ()-[t:TRANSACTED]->() SET t.outcome = t.outcome + 0.1",
    "MATCH ()-[e:TRUSTS|DISTRUSTS]->() SET e.approved = e.approved + 0.1, e.direct_trust = e.direct_trust + 0.1",
]
MOST_RESCALED = 100_000
EXPORT = """
MATCH (r:Requester) WHERE id(r) % $parts = $part
MATCH (r)-[t:TRANSACTED]->(w)
RETURN collect(id(r)) AS requester, collect(id(w)) AS worker, collect(t.outcome) AS outcome
"""


def _facts_and_pairs(table):
    facts = table.astype({"requester": "str", "worker": "str"})
    facts["key"] = (
        pd.Series(np.random.default_rng(0).permutation(len(facts)), facts.index).astype("str").str.zfill(22)
    )
    pairs = facts.groupby(["requester", "worker"], as_index=False)["outcome"].agg(
        approved="sum", decided="count"
    )
    pairs["direct_trust"] = pairs["approved"] / pairs["decided"]
    trusted = pairs["direct_trust"] >= 0.5
    return facts, {"TRUSTS": pairs[trusted], "DISTRUSTS": pairs[~trusted]}


@contextmanager
def _running(server):
    try:
        graph = Graph(Address(server.start(), "neo4j", server.password))
        yield graph
        graph.close()
    finally:
        server.stop(grace_seconds=0)


@contextmanager
def _timed(seconds, name):
    started = time.perf_counter()
    yield
    seconds[name] = time.perf_counter() - started


def merged(table, folder):
    """Seconds for batched UNWIND and MERGE, on a server that is up already."""
    (facts, pairs), seconds = _facts_and_pairs(table), {}
    with _running(ManagedServer(Workspace(folder), Settings())) as graph:
        schema.prepare(graph)
        statements = {"transactions": (MERGE, facts)}
        statements |= {kind: (TRUST.replace("KIND", kind), rows) for kind, rows in pairs.items()}
        for name, (statement, rows) in statements.items():
            with _timed(seconds, name):
                for start in range(0, len(rows), BATCH):
                    graph.run(statement, {"rows": records(rows[start : start + BATCH])}, write=True)
    return seconds


def imported(table, folder):
    """Seconds for the bulk importer from ready CSV files, the constraints, and a bare export over Bolt.

    Then for writing every outcome and sum again, and for adding 1% more rows, both without looking at any pair's edges.
    """
    (facts, pairs), seconds, arguments = _facts_and_pairs(table), {}, []
    server = ManagedServer(Workspace(folder), Settings())
    ends = {"requester": ":START_ID(Requester)", "worker": ":END_ID(Worker)"}
    types = {
        "outcome": "double",
        "approved": "double",
        "decided": "long",
        "direct_trust": "double",
        "time": "datetime",
    }
    with server.scratch_home() as home:

        def write(option, rows):
            rows = rows.rename(columns=ends | {name: f"{name}:{kind}" for name, kind in types.items()})
            pyarrow.csv.write_csv(
                pa.Table.from_pandas(rows, preserve_index=False), home / f"{len(arguments)}.csv"
            )
            arguments.append(f"{option}={len(arguments)}.csv")

        for role in ends:
            write(f"--nodes={role.title()}", pd.DataFrame({f"id:ID({role.title()})": facts[role].unique()}))
        if "time" in facts:
            facts["time"] = np.datetime_as_string(facts["time"].dt.tz_localize(None).to_numpy(), "s", "UTC")
        for kind, rows in ({"TRANSACTED": facts} | pairs).items():
            write(f"--relationships={kind}", rows)
        parts = len(facts) // 200_000 + 1
        more = facts.sample(frac=0.01, random_state=0)[["requester", "worker", "key", "outcome"]]
        more = more.assign(worker=more["worker"].to_numpy()[::-1], key=more["key"] + "+")
        del facts, pairs, rows
        with _timed(seconds, "importer"):
            run_admin(server.library(), home, ["database", "import", "full", "neo4j", *arguments], "import")
        server.adopt(home)
    with _running(server) as graph:
        with _timed(seconds, "constraints"):
            schema.prepare(graph)
        with _timed(seconds, "export"):
            for part in range(parts):
                graph.run(EXPORT, {"parts": parts, "part": part})
        if len(table) <= MOST_RESCALED:
            with _timed(seconds, "rescale"):
                for statement in RESCALE:
                    graph.run(statement, write=True)
        with _timed(seconds, "1% more"):
            for batch in batches(more.sort_values(["requester", "worker"])):
                graph.run(APPEND, {"rows": records(batch)}, write=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--graphs", nargs="+", default=["epinions", "100000", "10000000"])
    options = parser.parse_args()
    for graph in options.graphs:
        if graph == "epinions":
            table, floors = networks.ratings(options.data, graph), [imported, merged]
        else:
            table, floors = generated_table(int(graph)), [imported]
            table["outcome"] = (table["status"] == "approved").astype(float)
        for floor in floors:
            with TemporaryDirectory() as folder:
                seconds = pd.Series(floor(table, Path(folder, "workspace"))).round(1)
            print(f"{graph}, {floor.__name__}: {seconds.to_dict()}", flush=True)


if __name__ == "__main__":
    main()
