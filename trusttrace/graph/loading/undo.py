"""Taking back the latest load, finished or not, or the last file from beneath posts.

Every step can be repeated, so an undo can die and rerun.
"""

import json
from dataclasses import asdict
from functools import partial

import pandas as pd

from trusttrace.analytics.outcomes import outcomes
from trusttrace.graph.connection import Graph, Run
from trusttrace.graph.loading import loads
from trusttrace.graph.loading.changes import is_among
from trusttrace.graph.loading.merging import merged_transactions
from trusttrace.graph.loading.records import Load, Outcome, listed, of_posts
from trusttrace.graph.loading.standing import Door
from trusttrace.graph.pairs import PAIR
from trusttrace.graph.statements import LABELS, batches, records, table_of
from trusttrace.progress import log, step

_ROWS_A_SCAN, _KEYS_AT_ONCE = 1_000_000, 5_000
_JOURNALS = ["overwritten_by", "overwritten_kind", "overwritten_place"]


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
        graph.fence()
        if (posted := of_posts(listed(graph))) and posted[-1] > load.id:
            _restate(graph, load, posted)
            graph.write("loading/undo/hand_over", load=load.id)
            graph.write("loading/undo/drop_beneath", load=load.id)
        _delete_transactions(graph, load.id)
        graph.write("loading/undo/answers", load=load.id)
        graph.write("loading/undo/set_conventions", conventions=asdict(before))
        _restore(graph, load)
        if added := set(after.columns) - set(before.columns):
            for role in ("requester", "worker"):
                graph.write("loading/undo/drop_columns", role, nulls=dict.fromkeys(added))
        graph.write("loading/undo/sweep", columns=before.columns)
        graph.write("loading/undo/sweep_log")
        loads.reinterpret(graph, after, before)
        graph.write("loading/undo/drop_journal", load=load.id)
        graph.write("loading/undo/finish", load=load.id, outcome=outcome)


def _delete_transactions(graph: Graph, load: int) -> None:
    while len(
        found := pd.DataFrame(graph.read("loading/undo/transactions", load=load, limit=_ROWS_A_SCAN)[0])
    ):
        for batch in batches(found):
            loads.delete_and_refresh(graph, batch)


def _journal(graph: Graph, load: int, kind: str) -> list[dict]:
    return [row["row"] for row in graph.read("loading/undo/journal", load=load, kind=kind)]


def _on_scale(kept: pd.DataFrame, scale: list[float] | None) -> pd.DataFrame:
    """A change of scale may have been taken back since these rows were kept."""
    if "rating" not in kept:
        return kept
    return kept.assign(
        outcome=outcomes(kept.reindex(columns=["status"])["status"], kept["rating"].astype(float), scale)
    )


def _restate(graph: Graph, load: Load, posted: list[int]) -> None:
    """Give the transactions that posts have spoken of since this load what they would have had without it."""
    if not (found := graph.read("loading/undo/statements", load=load.id)):
        return
    said = table_of([row["row"] for row in found]).drop(columns=_JOURNALS[1:]).assign(door=Door.POST)
    earlier = table_of(_journal(graph, load.id, "transaction"), ["key", *PAIR, "load"])
    # Where the load had given the id to the worker of the posts, they keep it.
    earlier = earlier.drop(columns=_JOURNALS, errors="ignore").astype(dict.fromkeys(["key", *PAIR], "str"))
    earlier = earlier.merge(said[["key", "worker"]].drop_duplicates())
    said, earlier = _on_scale(said, load.after.scale), _on_scale(earlier, load.after.scale)

    def write(keys: pd.Series, run: Run) -> None:
        rows = earlier[is_among(earlier["key"], keys)]
        run("loading/undo/drop_copies", load=load.id, keys=keys.tolist())
        for post, own in said[is_among(said["key"], keys)].groupby("overwritten_by"):
            own, is_met = own.drop(columns=["overwritten_by", "file_load"]), is_among(rows["key"], own["key"])
            edit, _ = merged_transactions(rows[is_met], own, load.after.scale, posted)
            kept = edit.statements.assign(overwritten_place=range(-len(edit.statements), 0))
            for kind, copies in (("transaction", edit.overwritten), ("statement", kept)):
                run("loading/journal", rows=records(copies), load=post, kind=kind)
            rows = pd.concat([rows[~is_among(rows["key"], edit.rows["key"])], edit.rows.assign(load=post)])
        run("loading/delete_transactions", rows=records(rows[["key"]]))
        loads.create_transactions(rows.astype({"load": "Int64"}), run)

    for batch in batches(said[["key"]].drop_duplicates(), _KEYS_AT_ONCE):
        graph.transact(partial(write, batch["key"]))


def _restore(graph: Graph, load: Load) -> None:
    def journal(kind: str) -> pd.DataFrame:
        return pd.DataFrame(_journal(graph, load.id, kind), dtype=object).drop(
            columns=_JOURNALS, errors="ignore"
        )

    if len(transactions := journal("transaction")):
        for role in PAIR:
            loads.create_nodes(graph, role, pd.Index(transactions[role].unique()))
        loads.put(graph, "transactions", _on_scale(transactions, load.before.scale).drop_duplicates("key"))
    if len(answers := journal("answer")):
        for role, column in (("worker", "worker"), ("task", "task_id")):  # they may have had no other answer
            loads.create_nodes(graph, role, pd.Index(answers[column].unique()))
        loads.put(graph, "answers", answers.drop_duplicates("key"))
    for role in LABELS:
        if len(nodes := journal(role)):
            columns = json.loads(nodes["overwritten_columns"].iloc[0])
            graph.write_rows("loading/set_nodes", nodes.reindex(columns=columns), role)
