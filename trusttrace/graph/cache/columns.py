"""The transactions as columns: a whole copy, and after it a small file for each load since."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.analytics.network.bipartite import ROLES, number_columns, positions
from trusttrace.graph.cache.shelf import Shelf, Tables
from trusttrace.graph.commits import Stamp
from trusttrace.graph.connection import Graph
from trusttrace.options import Role

MOST_LOADS = 100
"""After so many files, a load joins them to the whole copy."""


class Columns(NamedTuple):
    """In `rows`, `worker` and `requester` are places in the sorted `ids`. A column with no value is left out."""

    ids: dict[Role, pd.Index]
    rows: pd.DataFrame


def values_of(transactions: pd.DataFrame) -> pd.DataFrame:
    """What is cached of these stored transactions, but for their ends."""
    values = pd.DataFrame(number_columns(transactions), copy=False)
    if "load" in transactions:
        values["load"] = transactions["load"].fillna(0).to_numpy(np.int32)
    if "task_type" in transactions:
        values["task_type"] = pd.Categorical(transactions["task_type"].astype("str").replace("", None))
    return values


def read(graph: Graph, export: Callable[[], Columns]) -> Columns:
    """From the cache if it shows the graph as it is, and else by `export`."""
    if graph.workspace is None or (stamp := graph.stamp()) is None:
        return _tidy(export())
    if found := _cached(graph, stamp):
        return found
    found = _tidy(export())
    if (after := graph.stamp()) and after.of("facts") == stamp.of("facts"):
        put(graph, stamp, found)
    return found


def put(graph: Graph, stamp: Stamp, whole: Columns, replaces: list[Path] | None = None) -> None:
    tables = _id_tables(whole.ids) | {"rows": _table(_tidy(whole).rows)}
    _shelf(graph).put(stamp, stamp.of("facts"), tables, replaces)


def extend(
    graph: Graph, before: Stamp, ids: dict[Role, pd.Index], added: pd.DataFrame, removed: pd.DataFrame
) -> None:
    """Note a load: the `ids` that it names, and its transactions. The caller has been the writer since `before`."""
    shelf, after = _shelf(graph), graph.stamp()
    if not (after and after.outside == before.outside and shelf.has(before.of("facts"))):
        return
    tables = _id_tables(ids) | {"follows": pa.table({"state": [before.of("facts")]})}
    for name, rows in (("added", added), ("removed", removed)):
        ends = rows.reindex(columns=ROLES).astype("str").reset_index(drop=True)
        tables[name] = _table(_tidy(Columns(ids, ends.join(values_of(rows)))).rows)
    shelf.put(after, after.of("facts"), tables, replaces=[])
    if len(shelf.files()) > MOST_LOADS:
        _cached(graph, after)


def _shelf(graph: Graph) -> Shelf:
    return Shelf(graph, "transactions")


def _id_tables(ids: dict[Role, pd.Index]) -> dict[str, pa.Table]:
    return {role: pa.table({"id": pa.array(ids[role], pa.large_string())}) for role in ROLES}


def _ids(table: pa.Table) -> pd.Index:
    return pd.Index(pd.array(table["id"], dtype="str"))


def _table(rows: pd.DataFrame) -> pa.Table:
    return pa.table(
        {name: pa.array(column, from_pandas=column.dtype != float) for name, column in rows.items()}
    )


def _tidy(columns: Columns) -> Columns:
    """One form for the same facts, however they came together."""
    valued = [name for name, column in columns.rows.items() if name not in ROLES and column.notna().any()]
    rows = columns.rows[[*ROLES, *sorted(valued)]]
    if "task_type" in rows:
        types = rows["task_type"].astype("category").cat.remove_unused_categories()
        rows = rows.assign(
            task_type=types.cat.set_categories(types.cat.categories.astype("str").sort_values())
        )
    return Columns(columns.ids, rows)


def _cached(graph: Graph, stamp: Stamp) -> Columns | None:
    shelf, state = _shelf(graph), stamp.of("facts")
    files, loads = shelf.files(), list[Tables]()
    while (tables := shelf.get(state)) and "follows" in tables:
        loads.append(tables)
        state = tables["follows"]["state"][0].as_py()
    if not tables:
        return None
    if not loads:
        return Columns({role: _ids(tables[role]) for role in ROLES}, tables["rows"].to_pandas())
    if joined := _joined(tables, loads):
        put(graph, stamp, joined, replaces=files)
    return joined


def _joined(whole: Tables, loads: Sequence[Tables]) -> Columns | None:
    """None if the loads don't fit the copy."""

    def gathered(name: str) -> pa.Table:
        return pa.concat_tables([load[name] for load in loads], promote_options="permissive")

    def with_column(table: pa.Table, name: str, values: np.ndarray) -> pa.Table:
        return table.drop_columns(name).append_column(name, pa.array(values, pa.int32()))

    ids, rows, added, removed = {}, whole["rows"], gathered("added"), gathered("removed")
    for role in ROLES:
        named = gathered(role)["id"].unique()
        new = pa.table({"id": named.filter(pc.invert(pc.is_in(named, whole[role]["id"])))})
        ids[role], order = _ids(pa.concat_tables([whole[role], new])).sort_values(return_indexer=True)
        rows = with_column(rows, role, np.argsort(order).astype(np.int32)[rows[role].to_numpy()])
        added, removed = (
            with_column(part, role, positions(part[role], ids[role])) for part in (added, removed)
        )
    kept = _without(
        pa.concat_tables([rows, added], promote_options="permissive").to_pandas(), removed.to_pandas()
    )
    return _tidy(Columns(ids, kept)) if len(kept) == len(rows) + len(added) - len(removed) else None


def _without(rows: pd.DataFrame, removed: pd.DataFrame) -> pd.DataFrame:
    """The cache holds no keys. It needs none, since rows of equal values stand for one another."""
    if removed.empty:
        return rows

    def pairs(table: pd.DataFrame) -> pd.Series:
        return table["requester"].astype(np.int64) * 2**32 + table["worker"]

    def numbered(table: pd.DataFrame) -> pd.DataFrame:
        table = table.reindex(columns=rows.columns).astype(
            {"task_type": "str"} if "task_type" in rows else {}
        )
        return table.assign(repeat=table.groupby(list(table), dropna=False).cumcount())

    candidates = numbered(rows[pairs(rows).isin(pairs(removed))]).reset_index(names="place")
    return rows.drop(candidates.merge(numbered(removed))["place"]).reset_index(drop=True)
