"""From checked batches and what the graph holds to the changes to write, and a summary of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trusttrace.graph.connection import Graph
from trusttrace.graph.facts import ANSWER_FIELDS, TASK_FIELDS
from trusttrace.graph.loading import loads, stored
from trusttrace.graph.loading.changes import Changes, Edit
from trusttrace.graph.loading.erasure import Forgotten
from trusttrace.graph.schema import Conventions, conventions
from trusttrace.ingest.batch import TRANSACTION_COLUMNS, Batch, Scale
from trusttrace.ingest.tables.scale import with_outcomes
from trusttrace.jobs.loading.anonymous import Placer, Repeats
from trusttrace.jobs.loading.arrivals import Arrival, BadArrivalError, blaming
from trusttrace.jobs.loading.conventions import conventions_after
from trusttrace.jobs.loading.identifiers import hashed_identifiers
from trusttrace.jobs.loading.merging import KNOWN, NEW, UPDATED, ConflictError, best_decided, merged
from trusttrace.progress import log

SUMMARY_COLUMNS = [
    "file",
    "format",
    "rows",
    "new",
    "updated",
    "known",
    "undecided",
    "answers",
    "skipped",
    "columns",
]


@dataclass(frozen=True)
class Choices:
    scale: Scale | None = None
    same_ids: bool | None = None
    trust_threshold: float | None = None
    repeats: Repeats = None


def plan(
    arrivals: Sequence[Arrival], graph: Graph | None, choices: Choices, salt: str
) -> tuple[Changes, pd.DataFrame]:
    """`graph` is None where there is none, or it holds nothing."""
    before = conventions(graph) if graph else Conventions()
    read = [arrival.batch for arrival in arrivals]
    after = conventions_after(before, read, choices.scale, choices.same_ids, choices.trust_threshold)
    if not arrivals:
        return Changes(before, after), pd.DataFrame(columns=SUMMARY_COLUMNS).set_index("file")
    earlier = [
        mark for load in (loads.listed(graph) if graph else []) for mark in load.get("fingerprints", [])
    ]
    placer, forgotten = Placer(graph, earlier, choices.repeats), Forgotten(graph)
    for arrival in arrivals:
        with blaming(arrival):
            batch = with_outcomes(arrival.batch, (after.scale[0], after.scale[1]) if after.scale else None)
            placer.add(arrival.batch, _without(forgotten, batch, bool(after.same_ids)))
    batches = placer.batches

    transactions, states = _transactions(arrivals, placer, graph)
    answers, answer_states = _answers(batches, graph)
    nodes = _nodes(batches, graph)
    identifiers, salt_check = hashed_identifiers(batches, salt, before.salt_check)
    own = {name for role in ("requester", "worker") if role in nodes for name in nodes[role].rows} - {"id"}
    filled = {str(name) for name, column in transactions.rows.items() if column.count()} - set(loads.PAIR)
    after = replace(
        after,
        columns=sorted({*before.columns, *own}),
        properties=sorted({*before.properties, *filled}),
        salt_check=salt_check,
    )
    identifiers = _unlinked(identifiers, graph)
    states = [
        own
        if len(given.transactions)
        else answered
        if len(given.answers)
        else _account_states(batch, nodes, identifiers)
        for given, batch, own, answered in zip(read, batches, states, answer_states, strict=True)
    ]
    summary = pd.DataFrame(map(_summary, read, batches, states), columns=SUMMARY_COLUMNS).set_index("file")
    record = {
        "files": summary.index.tolist(),
        "digests": [arrival.digest for arrival in arrivals if arrival.digest],
        "fingerprints": placer.fingerprints,
        **{name: int(summary[name].sum()) for name in ("new", "updated", "known", "answers")},
    }
    return Changes(before, after, transactions, answers, nodes, identifiers, record), summary


def _without(forgotten: Forgotten, batch: Batch, same_ids: bool) -> Batch:
    if not forgotten:
        return batch
    roles = ["worker", "requester"] if same_ids else ["worker"]

    def stay(ids: pd.Series | pd.Index) -> np.ndarray:
        return ~np.asarray(ids.isin(forgotten.among(ids.unique())))

    def linked(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[stay(rows["id"]) | ~rows["role"].isin(roles)]

    staying = np.all([stay(batch.transactions[role]) for role in roles], axis=0)
    answers = batch.answers[stay(batch.answers["worker"])]
    if erased := max((~staying).sum(), len(batch.answers) - len(answers)):
        log.info(
            "%s: %s rows are left out, as they are about people who were erased.", batch.name, f"{erased:,}"
        )
    return replace(
        batch,
        transactions=batch.transactions[staying],
        answers=answers,
        accounts={
            role: rows[stay(rows.index)] if role in roles else rows for role, rows in batch.accounts.items()
        },
        identifiers=linked(batch.identifiers),
        hashed_identifiers=linked(batch.hashed_identifiers),
    )


def _by_batch(states: np.ndarray, parts: Sequence[pd.DataFrame]) -> list[np.ndarray]:
    return np.split(states, np.cumsum([len(part) for part in parts])[:-1])


def _transactions(
    arrivals: Sequence[Arrival], placer: Placer, graph: Graph | None
) -> tuple[Edit, list[np.ndarray]]:
    parts = [
        batch.transactions.join(batch.kept) if batch.kept.size else batch.transactions
        for batch in placer.batches
    ]
    incoming = pd.concat(parts)
    # The placer has shown that an anonymous batch's keys are free, or has freed them.
    keys = pd.concat(
        [
            part["key"][: 0 if batch.anonymous else None]
            for part, batch in zip(parts, placer.batches, strict=True)
        ]
    )
    known = stored.transactions(graph, keys.drop_duplicates()) if graph else incoming[:0]
    known = known[~known["key"].isin(placer.replaced["key"])]
    try:
        edit, states = merged(_typed(known), incoming, settle=best_decided)
    except ConflictError as conflict:
        ends = np.cumsum([len(part) for part in parts])
        arrival = arrivals[int(np.searchsorted(ends, conflict.position, "right"))]
        row = incoming.iloc[conflict.position]
        raise BadArrivalError(
            arrival,
            f"{arrival.batch.name}, row {row.name}: the id {row['id']!r} is given to work by both "
            f"{row['worker']!r} and {conflict.other_worker!r}. An id names one transaction. "
            "If that column names a task, say --columns task=COLUMN.",
        ) from None
    if len(placer.replaced):
        states[incoming["key"].isin(placer.replaced["key"]).to_numpy()] = UPDATED
        edit.overwritten = (
            pd.concat([edit.overwritten, placer.replaced]) if len(edit.overwritten) else placer.replaced
        )
    return edit, _by_batch(states, parts)


def _typed(known: pd.DataFrame) -> pd.DataFrame:
    """Stored transactions with every column, though none of them has a value in it."""
    absent = {name: dtype for name, dtype in TRANSACTION_COLUMNS.items() if name not in known}
    return known.assign(**{name: pd.Series(index=known.index, dtype=dtype) for name, dtype in absent.items()})


def _answers(batches: Sequence[Batch], graph: Graph | None) -> tuple[Edit, list[np.ndarray]]:
    parts = [batch.answers[ANSWER_FIELDS] for batch in batches]
    incoming = pd.concat(parts)
    edit, states = merged(
        stored.answers(graph, incoming["key"].drop_duplicates()) if graph else incoming[:0], incoming
    )
    return edit, _by_batch(states, parts)


def _nodes(batches: Sequence[Batch], graph: Graph | None) -> dict[str, Edit]:
    tasks = pd.concat([batch.answers for batch in batches])[TASK_FIELDS].set_index("task_id")
    # `truth` may work out a task's domain, and must still know which were given.
    parts = {"task": [tasks.assign(given_domain=tasks["domain"])]}
    for batch in batches:
        for role, rows in batch.accounts.items():
            parts.setdefault(role, []).append(rows)
    edits = {}
    for role, tables in parts.items():
        rows = pd.concat(tables).dropna(how="all").dropna(axis="columns", how="all")
        if len(rows := rows.rename_axis("id").reset_index().drop_duplicates()):
            edits[role] = merged(
                stored.nodes(graph, role, rows.drop_duplicates("id")) if graph else rows[:0], rows, "id"
            )[0]
    return edits


def _unlinked(identifiers: pd.DataFrame, graph: Graph | None) -> pd.DataFrame:
    if graph is None or identifiers.empty:
        return identifiers
    linked = pd.concat(
        stored.identifiers(graph, role, rows).assign(role=role) for role, rows in identifiers.groupby("role")
    )
    return identifiers.merge(linked, how="left_anti", on=["role", "id", "hash"])


def _account_states(batch: Batch, nodes: dict[str, Edit], identifiers: pd.DataFrame) -> np.ndarray:
    """An account is updated if the load gives it a value or an identifier that it lacked."""
    changed: list[bool] = []
    for role, rows in batch.accounts.items():
        written = nodes[role].rows["id"] if role in nodes else []
        changed.extend(
            rows.index.isin(written) | rows.index.isin(identifiers["id"][identifiers["role"] == role])
        )
    return np.where(changed, UPDATED, KNOWN)


def _summary(read: Batch, placed: Batch, states: np.ndarray) -> dict[str, object]:
    """Counted in transactions or, in a file that has none, in answers or accounts."""
    rows = len(read.transactions) or len(read.answers) or sum(map(len, read.accounts.values()))
    counts = np.bincount(states, minlength=3)
    repeated = rows - len(states) if placed.anonymous and placed.transactions.empty else 0
    return {
        "file": read.name,
        "format": read.format,
        "rows": rows,
        "new": counts[NEW],
        "updated": counts[UPDATED],
        "known": counts[KNOWN] + repeated,
        "undecided": int((read.transactions["outcome"].isna() & read.transactions["rating"].isna()).sum()),
        "answers": len(placed.answers),
        "skipped": len(read.bad_rows),
        "columns": ", ".join(
            ours if ours == theirs else f"{ours}={theirs}" for ours, theirs in read.columns.items()
        ),
    }
