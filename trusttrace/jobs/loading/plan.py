"""From checked batches and what the graph holds to the changes to write, and a summary of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics import times
from trusttrace.graph import facts
from trusttrace.graph.connection import Graph
from trusttrace.graph.facts import TASK_FIELDS
from trusttrace.graph.loading import records, stored
from trusttrace.graph.loading.changes import BOOKKEEPING, Changes, Edit, is_among
from trusttrace.graph.loading.erasure import Erased
from trusttrace.graph.loading.merging import KNOWN, NEW, UPDATED, ConflictError, merged
from trusttrace.graph.loading.records import Load, Version, place_of
from trusttrace.graph.pairs import PAIR
from trusttrace.graph.schema import Conventions, conventions
from trusttrace.ingest.batch import Batch, Scale
from trusttrace.ingest.platforms import joins
from trusttrace.ingest.tables import keys
from trusttrace.ingest.tables.scale import with_outcomes
from trusttrace.jobs.loading import people
from trusttrace.jobs.loading.arrivals import Arrival, BadArrivalError, blaming
from trusttrace.jobs.loading.conventions import conventions_after
from trusttrace.jobs.loading.history import History
from trusttrace.jobs.loading.identifiers import hashed_identifiers
from trusttrace.jobs.loading.matching.answers import place_answers
from trusttrace.jobs.loading.matching.refusals import AS_A_TASK, id_of_two_workers
from trusttrace.jobs.loading.matching.transactions import Incoming, Placed, Placer
from trusttrace.options.loading import Overlap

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
    overlap: Overlap | None = None
    names_requester: bool = False


class Plan(NamedTuple):
    changes: Changes
    summary: pd.DataFrame
    versions: list[Version]  # of the files that the graph doesn't know as they are now
    size: int  # how many transactions the graph will hold
    refused: pd.Series | None = None  # by posted row, why it clashes with the graph


def plan(
    arrivals: Sequence[Arrival], graph: Graph | None, choices: Choices, salt: str, erased: Erased
) -> Plan:
    """`graph` is None where there is none, or it holds nothing."""
    before = conventions(graph) if graph else Conventions()
    read = [arrival.batch for arrival in arrivals]
    size = facts.counts(graph)["transactions"] if graph else 0
    after = conventions_after(before, read, choices.scale, choices.same_ids, choices.trust_threshold, size)
    if not arrivals:
        return Plan(Changes(before, after), pd.DataFrame(columns=SUMMARY_COLUMNS).set_index("file"), [], size)
    loads = records.listed(graph) if graph else []
    mail_ids = people.stored_mail_ids({id for batch in read for id in people.mail_ids(batch)}, graph, salt)
    read, batches = _as_they_are_stored(arrivals, graph, after, mail_ids, erased)
    files, versions = _in_the_light_of(History(loads), arrivals, batches, choices)
    placer = Placer(graph, loads, before.keyed_by, after.scale, files)
    for arrival in arrivals:
        with blaming(arrival):
            placer.place_next()
    batches = [placed.batch for placed in placer.placed]

    transactions, states = _transactions(arrivals, placer)
    answers, answer_states = _answers(files, placer, graph)
    nodes = _nodes(batches, graph)
    identifiers, salt_check = hashed_identifiers(batches, salt, before.salt_check, bool(mail_ids))
    after = replace(_with_what_is_written(after, transactions, nodes), salt_check=salt_check)
    identifiers = _unlinked(identifiers, graph)
    states = [
        own
        if len(given.transactions)
        else answered
        if len(given.answers)
        else _account_states(batch, nodes, identifiers)
        for given, batch, own, answered in zip(read, batches, states, answer_states, strict=True)
    ]
    summary = pd.DataFrame(map(_summary, read, placer.placed, states), columns=SUMMARY_COLUMNS).set_index(
        "file"
    )
    record = {
        "files": summary.index.tolist(),
        "versions": records.packed([arrival.version for arrival in arrivals]),
        "time_step": _time_step(read, transactions.overwritten, loads),
        **{name: int(summary[name].sum()) for name in records.COUNTS},
    }
    changes = Changes(before, after, transactions, answers, nodes, identifiers, record)
    size += len(transactions.rows) - len(transactions.overwritten)
    return Plan(changes, summary, versions, size, placer.placed[0].refused)


def _as_they_are_stored(
    arrivals: Sequence[Arrival],
    graph: Graph | None,
    after: Conventions,
    mail_ids: dict[str, str],
    erased: Erased,
) -> tuple[list[Batch], list[Batch]]:
    """The batches with outcomes and with everyone's stored id; and those without the people who were erased."""
    batches = []
    for arrival in arrivals:
        with blaming(arrival):
            batch = with_outcomes(arrival.batch, (after.scale[0], after.scale[1]) if after.scale else None)
        # Someone who was erased under the unsalted id must keep it, to be known by it.
        names = {id: mail_ids[id] for id in people.mail_ids(batch) if id in mail_ids and not erased.find(id)}
        batches.append(people.with_workers_renamed(batch, names))
    own_keys, workers = joins.wanted(batches)
    known = (
        pd.concat([stored.transactions(graph, own_keys), stored.transactions_of(graph, workers)])
        if graph
        else None
    )
    try:
        batches = joins.joined(batches, known)
    except joins.OtherInstallationError as error:
        raise BadArrivalError(arrivals[error.position], str(error)) from None
    return batches, [people.without_erased(batch, erased, after.same_ids) for batch in batches]


def _in_the_light_of(
    history: History, arrivals: Sequence[Arrival], batches: Sequence[Batch], choices: Choices
) -> tuple[list[Incoming], list[Version]]:
    """Each file with what its history says of it, and the versions that are news to that history."""
    files, versions = [], []
    # DataFrames share one place. Given again in the same order, they leave it as it was.
    unchanged = {arrival.version.place: history.is_latest(arrival.version) for arrival in arrivals}
    for arrival, batch in zip(arrivals, batches, strict=True):
        version = arrival.version
        is_repeat, is_stale = history.is_repeat(version), history.is_stale(version, place_of(batch.name))
        if is_fetched_again := arrival.origin.is_query and history.has_read(version):
            is_repeat = is_stale  # a database can change back
        stale_rows = arrival.batch.transactions.index[
            : None if is_stale else history.stale_rows(version, arrival.batch)
        ]
        if choices.overlap == "replace" and not (arrival.in_folder and is_stale):
            is_repeat, is_stale, stale_rows = False, False, stale_rows[:0]
        has_own_requester = (
            choices.names_requester or bool(batch.conventions) or not batch.transactions["platform"].count()
        )
        has_new_ratings = version.fingerprint != version.with_ratings and history.may_lack_ratings(version)
        files.append(
            Incoming(
                batch,
                choices.overlap,
                is_repeat,
                is_stale,
                stale_rows,
                has_new_ratings,
                has_own_requester,
                arrival.origin,
                is_fetched_again,
            )
        )
        if not history.is_latest(version):
            if not (history.is_repeat(version) and unchanged[version.place]):
                versions.append(version)
            history.add(version)
    return files, versions


def _with_what_is_written(after: Conventions, transactions: Edit, nodes: dict[str, Edit]) -> Conventions:
    own = {name for role in ("requester", "worker") if role in nodes for name in nodes[role].rows} - {"id"}
    filled = {str(name) for name, column in transactions.rows.items() if column.count()} - {
        *PAIR,
        *BOOKKEEPING,
    }
    keyed_by = keys.keyed_by(transactions.rows["key"]) if filled else after.keyed_by
    return replace(
        after,
        columns=sorted({*after.columns, *own}),
        properties=sorted({*after.properties, *filled}),
        keyed_by=keyed_by if keyed_by == after.keyed_by or not after.properties else None,
    )


def _time_step(read: Sequence[Batch], overwritten: pd.DataFrame, loads: Sequence[Load]) -> int | None:
    """In seconds, the coarsest that a written time may have been given in. A row may keep its earlier time."""
    dated = [batch.transactions["time"] for batch in read if batch.transactions["time"].count()]
    steps: list[int | None] = [times.step_of(column) // times.SECOND for column in dated]
    earlier = set(overwritten["load"].unique()) if len(overwritten) else set()
    steps += [load.time_step for load in loads if load.id in earlier]
    return None if None in steps or not steps else max(filter(None, steps), default=0)


def _by_batch(states: np.ndarray, parts: Sequence[pd.DataFrame]) -> list[np.ndarray]:
    return np.split(states, np.cumsum([len(part) for part in parts])[:-1])


def _transactions(arrivals: Sequence[Arrival], placer: Placer) -> tuple[Edit, list[np.ndarray]]:
    parts = [placed.batch.transactions for placed in placer.placed]
    try:
        edit, states = placer.merged()
    except ConflictError as conflict:
        ends = np.cumsum([len(part) for part in parts])
        arrival = arrivals[int(np.searchsorted(ends, conflict.position, "right"))]
        row = pd.concat(parts).iloc[conflict.position]
        message = id_of_two_workers(
            arrival.batch.name, row.name, row["id"], row["worker"], conflict.other_worker
        )
        raise BadArrivalError(arrival, message + AS_A_TASK) from None
    return edit, _by_batch(states, parts)


def _answers(files: Sequence[Incoming], placer: Placer, graph: Graph | None) -> tuple[Edit, list[np.ndarray]]:
    parts, known = place_answers(graph, files, placer.placed, placer.replaced)
    incoming = pd.concat(parts)
    met = known[is_among(known["key"], incoming["key"])]
    edit, states = merged(met, incoming)
    if files[0].origin.posts is not None and len(met):
        # A post makes an answer its own, so that it outlasts the file that gave it first.
        restated = met[~met["load"].isin(placer.posted) & ~is_among(met["key"], edit.rows["key"])]
        edit = Edit(pd.concat([edit.rows, restated.drop(columns="load")]), edit.overwritten).also_removing(
            restated
        )
    if graph:
        # An answer goes with the work that is replaced, or if the file now shows that it is no answer.
        replaced = placer.stored[placer.stored["key"].isin(placer.replaced)]
        withdrawn = pd.Series([key for file in files for key in file.batch.withdrawn], dtype="str")
        withdrawn = withdrawn[~is_among(withdrawn, incoming["key"])]
        for removed in (stored.answers_of(graph, replaced), stored.answers(graph, withdrawn)):
            edit = edit.also_removing(removed)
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


def _summary(read: Batch, placed: Placed, states: np.ndarray) -> dict[str, object]:
    """Counted in transactions or, in a file that has none, in answers or accounts."""
    rows = len(read.transactions) or len(read.answers) or sum(map(len, read.accounts.values()))
    counts = np.bincount(states, minlength=3)
    return {
        "file": read.name,
        "format": read.format,
        "rows": rows,
        "new": counts[NEW],
        "updated": counts[UPDATED],
        "known": counts[KNOWN] + placed.repeated,
        "undecided": int(read.transactions["outcome"].isna().sum()),
        "answers": len(placed.batch.answers),
        "skipped": len(read.bad_rows),
        "columns": ", ".join(
            ours if ours == theirs else f"{ours}={theirs}" for ours, theirs in read.columns.items()
        ),
    }
