"""Taking back the latest load, finished or not. Every step can be repeated, so an undo can die and rerun."""

import json
from dataclasses import asdict

import pandas as pd

from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import loads
from trusttrace.graph.loading.records import Load, Outcome, listed
from trusttrace.graph.statements import LABELS, batches
from trusttrace.progress import log, step

_ROWS_A_SCAN = 1_000_000


def undo(graph: Graph, load: Load) -> None:
    """Take back a load that is done. It stays `unreported` until `mark_reported`."""
    graph.write("loading/amend", load=load.id, properties={"outcome": "undoing"})
    _take_back(graph, load, "undone")


def mark_reported(graph: Graph, load: Load) -> None:
    graph.write("loading/undo/reported", load=load.id)


def finish_pending(graph: Graph) -> None:
    for load in reversed(listed(graph)):
        if load.outcome == "unfinished":
            log.info("Load %d was cut short, so it is being taken back.", load.id)
            _take_back(graph, load, "cut short")
        elif load.outcome == "undoing":
            log.info("Taking back load %d was cut short, so that is being finished.", load.id)
            _take_back(graph, load, "undone")


def _take_back(graph: Graph, load: Load, outcome: Outcome) -> None:
    before, after = load.before, load.after
    with step("Taking back a load"):
        graph.write("loading/fence")
        _delete_transactions(graph, load.id)
        graph.write("loading/undo/answers", load=load.id)
        graph.write("loading/undo/set_conventions", conventions=asdict(before))
        _restore(graph, load.id)
        if added := set(after.columns) - set(before.columns):
            for role in ("requester", "worker"):
                graph.write("loading/undo/drop_columns", role, nulls=dict.fromkeys(added))
        graph.write("loading/undo/sweep", columns=before.columns)
        graph.write("loading/undo/sweep_notes")
        loads.reinterpret(graph, after, before)
        graph.write("loading/undo/drop_journal", load=load.id)
        graph.write("loading/undo/finish", load=load.id, outcome=outcome)


def _delete_transactions(graph: Graph, load: int) -> None:
    while len(
        found := pd.DataFrame(graph.read("loading/undo/transactions", load=load, limit=_ROWS_A_SCAN)[0])
    ):
        for batch in batches(found):
            loads.delete_and_refresh(graph, batch)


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
        for role, column in (("worker", "worker"), ("task", "task_id")):  # they may have had no other answer
            loads.create_nodes(graph, role, pd.Index(answers[column].unique()))
        loads.put(graph, "answers", answers.drop_duplicates("key"))
    for role in LABELS:
        if len(nodes := journal(role)):
            columns = json.loads(nodes["overwritten_columns"].iloc[0])
            graph.write_rows("loading/set_nodes", nodes.reindex(columns=columns), role)
