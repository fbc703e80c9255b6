"""Taking back the latest load, finished or not. Every step can be repeated, so an undo can die and rerun."""

import json
from dataclasses import asdict

import pandas as pd

from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import loads
from trusttrace.graph.schema import Conventions
from trusttrace.graph.statements import LABELS, batches, records
from trusttrace.progress import log, step

_ROWS_A_SCAN = 1_000_000


def undo(graph: Graph, load: int) -> None:
    record = graph.write("loading/undo/begin", load=load)[0]
    before, after = (Conventions(**json.loads(record[name])) for name in ("before", "after"))
    with step("Taking back a load"):
        _delete_transactions(graph, load)
        graph.write("loading/undo/answers", load=load)
        graph.write("loading/undo/set_conventions", conventions=asdict(before))
        _restore(graph, load)
        if added := set(after.columns) - set(before.columns):
            for role in ("requester", "worker"):
                graph.write("loading/undo/drop_columns", role, nulls=dict.fromkeys(added))
        graph.write("loading/undo/sweep", columns=before.columns)
        loads.reinterpret(graph, after, before)
        graph.write("loading/undo/drop_journal", load=load)
        graph.write("loading/undo/finish", load=load)


def finish_pending(graph: Graph) -> None:
    graph.write("screening/runs/interrupt")
    for load in loads.listed(graph):
        if load["outcome"] == "unfinished":
            log.info("Load %d was cut short, so it is being taken back.", load["id"])
            graph.write("loading/fence")
            undo(graph, load["id"])


def _delete_transactions(graph: Graph, load: int) -> None:
    while len(
        found := pd.DataFrame(graph.read("loading/undo/transactions", load=load, limit=_ROWS_A_SCAN)[0])
    ):
        for batch in batches(found):
            # Together, or a rerun wouldn't know which trust edges have gone stale.
            graph.write_together(
                [
                    ("loading/delete_transactions", {"rows": records(batch[["key"]])}),
                    ("loading/refresh_pairs", {"rows": records(batch[loads.PAIR].drop_duplicates())}),
                ]
            )


def _restore(graph: Graph, load: int) -> None:
    def journal(kind: str) -> pd.DataFrame:
        rows = graph.read("loading/undo/journal", load=load, kind=kind)
        table = pd.DataFrame([row["row"] for row in rows], dtype=object)
        return table.drop(columns=["overwritten_by", "overwritten_kind"], errors="ignore")

    if len(transactions := journal("transaction")):
        loads.create_nodes(graph, "requester", pd.Index(transactions["requester"].unique()))
        loads.put(graph, "transactions", transactions.drop_duplicates("key"))
        graph.write_rows("loading/refresh_pairs", transactions[loads.PAIR].drop_duplicates())
    if len(answers := journal("answer")):
        loads.put(graph, "answers", answers.drop_duplicates("key"))
    for role in LABELS:
        if len(nodes := journal(role)):
            columns = json.loads(nodes["overwritten_columns"].iloc[0])
            graph.write_rows("loading/set_nodes", nodes.reindex(columns=columns), role)
