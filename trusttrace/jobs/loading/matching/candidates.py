"""Narrowing a load down to the rows that pairing must look at. Most rows are plainly new."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from trusttrace.analytics import times
from trusttrace.graph import facts
from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import stored
from trusttrace.graph.loading.changes import is_among
from trusttrace.graph.loading.records import Load, of_posts
from trusttrace.graph.loading.standing import DECISION
from trusttrace.graph.pairs import PAIR
from trusttrace.ingest.batch import TRANSACTION_COLUMNS
from trusttrace.ingest.tables import keys
from trusttrace.jobs.loading.matching.pairing import decisions

IN_THE_GRAPH = -1
"""The `file` of a stored row."""

MANY_ROWS, LARGE_SHARE = 20_000, 0.25
"""For so many rows, and this share of the graph's, reading all of the graph is quicker than looking each up."""

_COMPARED = ["key", *PAIR, "id", "platform", "task", "time", "reward", *DECISION]


def _with_all_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """Stored transactions with every column, though none of them has a value in it."""
    absent = {name: dtype for name, dtype in TRANSACTION_COLUMNS.items() if name not in rows}
    return rows.assign(**{name: pd.Series(index=rows.index, dtype=dtype) for name, dtype in absent.items()})


def _sharing_pair_or_key(in_graph: pd.DataFrame, files: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if in_graph.empty:
        return in_graph
    incoming = pd.concat([rows[["key", *PAIR]] for rows in files])
    pair = pd.concat([in_graph[PAIR], incoming[PAIR]]).groupby(PAIR, sort=False).ngroup().to_numpy()
    shares_pair = np.isin(pair[: len(in_graph)], pair[len(in_graph) :])
    return in_graph[shares_pair | is_among(in_graph["key"], incoming["key"])].reset_index(drop=True)


def from_the_graph(graph: Graph | None, files: Sequence[pd.DataFrame], keyed_by: str | None) -> pd.DataFrame:
    """The stored transactions that have a key of these files, or may be one of their rows."""
    nothing = files[0][:0].assign(load=0)
    if graph is None:
        return nothing
    count = sum(map(len, files))
    if count >= MANY_ROWS and count >= LARGE_SHARE * facts.counts(graph)["transactions"]:
        alike = _sharing_pair_or_key(facts.transaction_facts(graph), files)
        return _with_all_columns(alike) if len(alike) else nothing
    vague = [
        rows for rows in files if len(rows) and not (keyed_by and keys.keyed_by(rows["key"]) == keyed_by)
    ]
    alike = stored.transactions_like(graph, pd.concat(vague)) if vague else nothing
    own_keys = pd.concat([rows["key"] for rows in files]).drop_duplicates()
    same_keys = stored.transactions(graph, own_keys[~is_among(own_keys, alike["key"])])
    found = [_with_all_columns(part) for part in (alike, same_keys) if len(part)]
    return pd.concat(found, ignore_index=True) if found else nothing


def contested(
    in_graph: pd.DataFrame, files: Sequence[pd.DataFrame], loads: Sequence[Load]
) -> tuple[dict[int, pd.DataFrame], pd.DataFrame]:
    """By number, the files with `contested` rows, which may be another's or stored; and the stored rows.

    Both are in the form that pairing takes. One pass over everything spares each file a search of all others.
    """
    own = in_graph.reindex(columns=[*_COMPARED, "load", "file_load", "superseded"]).astype(
        {"superseded": "str"}
    )
    # A post that gave no time has left the file's.
    load = own.pop("file_load").astype(float).fillna(own["load"])
    coarsest = load.map({load.id: load.time_step for load in loads}).astype(float) * times.SECOND
    steps = np.fmin(times.steps(own["time"]), coarsest.clip(lower=times.EXACT)).astype(np.int64)
    tables = [own.assign(file=IN_THE_GRAPH, step=steps, is_posted=own["load"].isin(of_posts(loads)))]
    if sum(len(rows) > 0 for rows in (in_graph, *files)) > 1:
        tables += [
            rows[_COMPARED].assign(file=number, step=times.step_of(rows["time"]))
            for number, rows in enumerate(files)
        ]
    rows = pd.concat(tables, ignore_index=True)
    rows["pair"], rows["decision"] = rows.groupby(PAIR, sort=False).ngroup(), decisions(rows)

    def in_several_files(*shared: pd.Series) -> pd.Series:
        files = rows["file"].groupby(list(shared), sort=False)
        return files.transform("min") < files.transform("max")

    def all_of_its_pair(name: str) -> pd.Series:
        return rows[name].notna().groupby(rows["pair"]).transform("all")

    pair, day = rows["pair"], times.rounded_down(rows["time"], times.DAY)
    alike = in_several_files(pair, day) | in_several_files(pair, rows["task"])
    alike |= in_several_files(pair) & ~all_of_its_pair("time") & ~all_of_its_pair("task")
    rows["contested"] = in_several_files(rows["key"]) | in_several_files(pair, rows["id"])
    rows["contested"] |= alike & ~all_of_its_pair("id")
    by_file = {number: own for number, own in rows.groupby("file") if own["contested"].any()}
    return by_file, rows[rows["file"] == IN_THE_GRAPH]
