"""Writing a load over Bolt. It is recorded first and marked done last, and keeps what it overwrites."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import NUMBERS, ROLES
from trusttrace.analytics.outcomes import UNPAID
from trusttrace.analytics.times import SECOND, ticks
from trusttrace.graph import facts
from trusttrace.graph.cache import transactions as cached
from trusttrace.graph.cache.columns import Columns, values_of
from trusttrace.graph.commits import Stamp
from trusttrace.graph.connection import Graph, Run
from trusttrace.graph.loading.changes import Changes, Edit
from trusttrace.graph.loading.records import COUNTS, listed, next_id
from trusttrace.graph.pairs import PAIR, write_pairs
from trusttrace.graph.schema import Conventions
from trusttrace.graph.screening.verdicts import UNSCREENED_NODE
from trusttrace.graph.statements import LABELS, batches, column_of, records
from trusttrace.progress import step

STATEMENTS = [
    ("loading/refresh_pairs", None),
    *(("loading/create_nodes", role) for role in ROLES),
]
"""Those of a load that are slow to plan."""


def record_of(changes: Changes) -> dict[str, Any]:
    return changes.record | {
        "before": json.dumps(asdict(changes.before)),
        "after": json.dumps(asdict(changes.after)),
    }


def write(graph: Graph, changes: Changes) -> None:
    load, before = next_id(listed(graph)), graph.stamp()
    write_as(graph, changes, load, record_of(changes))
    extend_cache(graph, before, changes, load)


def write_as(graph: Graph, changes: Changes, load: int, record: dict[str, Any]) -> None:
    graph.write("loading/begin", load=load, record=record, conventions=asdict(changes.after))
    transactions, answers = changes.transactions, changes.answers
    gone = _gone(transactions)
    with step("Writing nodes"):
        for kind, rows in _journal(changes).items():
            # Where a load is being extended, its own rows were not there before it.
            earlier = rows[rows["load"] != load] if "load" in rows else rows
            graph.write_rows("loading/journal", earlier, load=load, kind=kind)
        # A load's counts only grow, so these numbers keep the statements in their order.
        said, count = transactions.statements, sum(record.get(name, 0) for name in COUNTS)
        numbered = said.assign(overwritten_place=range(count - len(said), count))
        graph.write_rows("loading/journal", numbered, load=load, kind="statement")
        for role in LABELS:
            create_nodes(graph, role, changes.ids(role))
        for role, edit in changes.nodes.items():
            graph.write_rows("loading/set_nodes", edit.rows, role)
        for role, rows in changes.identifiers.groupby("role") if len(changes.identifiers) else ():
            graph.write_rows("loading/link", rows, role, load=load)
    with step("Writing transactions"):
        graph.write_rows("loading/delete_transactions", transactions.overwritten.filter(["key"]))
        put(graph, "transactions", transactions.rows.assign(load=load), are_new=True)
        graph.write_rows("loading/delete_answers", answers.overwritten.filter(["key"]))
        put(graph, "answers", answers.rows.assign(load=load), are_new=True)
    with step("Writing trust edges"):
        write_pairs(graph, gone.filter(PAIR).drop_duplicates(), _refresh)
        reinterpret(graph, changes.before, changes.after)
    bereft = {role: gone[role].unique().tolist() for role in ROLES} if len(gone) else {}

    def finish(run: Run) -> None:
        run("loading/finish", load=load)
        for role, ids in bereft.items():
            run("loading/drop_idle", role, ids=ids, columns=changes.after.columns)

    graph.transact(finish)


def _gone(edit: Edit) -> pd.DataFrame:
    """The work that is removed, or moves to another account."""
    if edit.overwritten.empty:  # as in most loads, which then need no pass over their rows
        return edit.overwritten
    columns = ["key", *PAIR]
    return edit.overwritten[columns].merge(edit.rows[columns], "left_anti")


def is_foreseeable(changes: Changes) -> bool:
    """Whether its `difference` is all that it does to the transactions and accounts."""
    return _gone(changes.transactions).empty and changes.before.scale in (None, changes.after.scale)


def extend_cache(graph: Graph, before: Stamp | None, changes: Changes, load: int) -> None:
    if before and is_foreseeable(changes):
        cached.extend(graph, before, partial(changes.difference, load))


def seed_cache(graph: Graph, changes: Changes) -> None:
    """For a graph that has just been imported from `changes`."""
    if stamp := graph.stamp():
        work, load = changes.numbered, np.int32(listed(graph)[-1].id)
        numbers = {
            name: each for name, each in vars(work).items() if name in (*ROLES, *NUMBERS) and each is not None
        }
        rows = values_of(changes.transactions.rows).assign(**numbers, load=load)
        cached.put(graph, stamp, Columns.of({"requester": work.requesters, "worker": work.workers}, rows))


def _journal(changes: Changes) -> dict[str, pd.DataFrame]:
    """What an undo has to write back, by kind."""
    journal = {"transaction": changes.transactions.overwritten, "answer": changes.answers.overwritten}
    for role, edit in changes.nodes.items():
        rows = edit.overwritten
        if role != "task" and edit.rows.columns.isin(changes.before.columns).any():
            # An undo drops new columns whole. In older ones it must know which nodes had no value.
            rows = (
                rows.set_index("id").reindex(edit.rows["id"]).reset_index()
                if len(rows)
                else edit.rows[["id"]]
            )
        # Neo4j stores no nulls, so the names of the columns go along.
        journal[role] = rows.assign(overwritten_columns=json.dumps(list(edit.rows)))
    return journal


def create_nodes(graph: Graph, role: str, ids: pd.Index) -> None:
    initial = {} if role == "task" else UNSCREENED_NODE
    graph.write_rows("loading/create_nodes", pd.DataFrame({"id": ids}), role, initial=initial)


def put(graph: Graph, kind: str, rows: pd.DataFrame, are_new: bool = False) -> None:
    """Write transactions or answers in place of any with their keys."""

    def write(batch: pd.DataFrame, run: Run) -> None:
        if graph.is_retrying or not are_new:
            run(f"loading/delete_{kind}", rows=records(batch[["key"]]))
        if kind == "answers":
            run("loading/create_answers", rows=records(batch.dropna(axis="columns", how="all")))
        else:
            create_transactions(batch, run)

    if kind == "transactions":
        write_pairs(graph, rows, write)
    elif len(rows):
        graph.transact_all(write, [[batches(rows.sort_values("worker"))]], len(rows))


def create_transactions(batch: pd.DataFrame, run: Run) -> None:
    """They bring their pairs' trust edges up to date."""
    batch, new = batch.dropna(axis="columns", how="all"), defaultdict(list)
    times = {name: _in_two_numbers(column) for name, column in batch.filter(["time", "decided_at"]).items()}
    for row in records(batch.assign(**times)):
        new[row.pop("requester"), row.pop("worker")].append(row)
    _refresh(pd.DataFrame([(*pair, own) for pair, own in new.items()], None, [*PAIR, "new"], object), run)


def _in_two_numbers(times: pd.Series) -> pd.Series:
    """Unix seconds and nanoseconds."""
    each = ticks(
        (times if times.dtype.kind == "M" else pd.to_datetime(column_of(times), utc=True)).dt.as_unit("us")
    )
    parts = [None if tick is None else [tick // SECOND, tick % SECOND * 1000] for tick in each]
    return pd.Series(parts, times.index, object)


def _refresh(pairs: pd.DataFrame, run: Run, scale: Sequence[float] = ()) -> None:
    run("loading/refresh_pairs", rows=records(pairs), scale=list(scale), unpaid=UNPAID)


def delete_and_refresh(graph: Graph, transactions: pd.DataFrame) -> None:
    """In one commit, or a rerun wouldn't know which trust edges have gone stale."""

    def both(run: Run) -> None:
        run("loading/delete_transactions", rows=records(transactions[["key"]]))
        _refresh(transactions[PAIR].drop_duplicates(), run)

    graph.transact(both)


def _differs(before: Conventions, after: Conventions, name: str) -> bool:
    old, new = getattr(before, name), getattr(after, name)
    return None not in (old, new) and old != new


def reinterprets(before: Conventions, after: Conventions) -> bool:
    return any(_differs(before, after, name) for name in ("scale", "trust_threshold", "same_ids"))


def reinterpret(graph: Graph, before: Conventions, after: Conventions) -> None:
    """Bring every outcome and trust edge in line with a changed scale, threshold or sameness of ids."""
    if not reinterprets(before, after):
        return
    changed = partial(_differs, before, after)
    stored = facts.transactions(graph)
    pairs = pd.DataFrame(
        {"requester": stored.requesters[stored.requester], "worker": stored.workers[stored.worker]}
    ).drop_duplicates()
    scale = after.scale if after.scale and changed("scale") else []
    if not (scale or changed("trust_threshold")):
        pairs = pairs[pairs["requester"] == pairs["worker"]]
    write_pairs(graph, pairs, partial(_refresh, scale=scale))
