"""The transactions as columns of numbers, and what a load changes in them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.analytics.network.bipartite import ROLES, number_columns, positions, sorted_ids
from trusttrace.options import Role


class Columns(NamedTuple):
    """In `rows`, `worker` and `requester` are places in the sorted `ids`. A column with no value is left out."""

    ids: dict[Role, pd.Index]
    rows: pd.DataFrame

    @classmethod
    def of(cls, ids: dict[Role, pd.Index], rows: pd.DataFrame) -> "Columns":
        return cls(ids, _tidy(rows))


class Difference(NamedTuple):
    """The accounts that loads name, each in a column `id`, and their transactions, with ids for ends."""

    worker: pa.Table
    requester: pa.Table
    added: pa.Table
    removed: pa.Table

    @classmethod
    def of(cls, ids: dict[Role, pd.Index], added: pd.DataFrame, removed: pd.DataFrame) -> "Difference":
        def table(rows: pd.DataFrame) -> pa.Table:
            ends = rows.reindex(columns=ROLES).astype("str").reset_index(drop=True)
            return as_arrow(_tidy(ends.join(values_of(rows))))

        return cls(id_table(ids["worker"]), id_table(ids["requester"]), table(added), table(removed))

    @classmethod
    def joined(cls, parts: Sequence["Difference"]) -> "Difference":
        return cls(*(_concatenated(tables).combine_chunks() for tables in zip(*parts, strict=True)))


def values_of(transactions: pd.DataFrame) -> pd.DataFrame:
    """The columns of these stored transactions, but for their ends."""
    values = pd.DataFrame(number_columns(transactions), copy=False)
    if "load" in transactions:
        values["load"] = transactions["load"].fillna(0).to_numpy(np.int32)
    if "task_type" in transactions:
        values["task_type"] = pd.Categorical(transactions["task_type"].astype("str").replace("", None))
    return values


def id_table(ids: pd.Index) -> pa.Table:
    return pa.table({"id": pa.array(ids, pa.large_string())})


def id_index(table: pa.Table) -> pd.Index:
    return pd.Index(pd.array(table["id"], dtype="str"))


def as_arrow(rows: pd.DataFrame) -> pa.Table:
    """NaN stays a number, so that neither way copies the column."""
    return pa.table(
        {name: pa.array(column, from_pandas=column.dtype != float) for name, column in rows.items()}
    )


def applied(columns: Columns, difference: Difference) -> Columns:
    ids, rows, added, removed = {}, columns.rows, difference.added, difference.removed
    for role in ROLES:
        old, named = id_table(columns.ids[role]), getattr(difference, role)["id"].unique()
        new = pa.table({"id": named.filter(pc.invert(pc.is_in(named, old["id"])))})
        ids[role], order = sorted_ids(id_index(_concatenated([old, new])))
        rows = rows.assign(**{role: np.argsort(order).astype(np.int32)[rows[role]]})
        added, removed = (
            part.drop_columns(role).append_column(
                role, pa.array(positions(part[role], ids[role]), pa.int32())
            )
            for part in (added, removed)
        )
    return Columns.of(ids, _without(_concatenated([as_arrow(rows), added]).to_pandas(), removed.to_pandas()))


def _concatenated(tables: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables, promote_options="permissive")


def _tidy(rows: pd.DataFrame) -> pd.DataFrame:
    """One form for the same facts, however they came together."""
    valued = [name for name, column in rows.items() if name not in ROLES and column.notna().any()]
    rows = rows[[*ROLES, *sorted(valued)]]
    if "task_type" in rows:
        types = rows["task_type"].astype("category").cat.remove_unused_categories()
        rows = rows.assign(
            task_type=types.cat.set_categories(types.cat.categories.astype("str").sort_values())
        )
    return rows


def _without(rows: pd.DataFrame, removed: pd.DataFrame) -> pd.DataFrame:
    """There are no keys here, and none are needed: rows of equal values stand for one another."""
    if removed.empty:
        return rows

    def pairs(table: pd.DataFrame) -> pd.Series:
        return table["requester"].astype(np.int64) * 2**32 + table["worker"]

    def numbered(table: pd.DataFrame) -> pd.DataFrame:
        table = table.reindex(columns=rows.columns)
        table = table.astype({"task_type": "str"}) if "task_type" in table else table
        return table.assign(repeat=table.groupby(list(table), dropna=False).cumcount())

    candidates = numbered(rows[pairs(rows).isin(pairs(removed))]).reset_index(names="place")
    return rows.drop(candidates.merge(numbered(removed))["place"]).reset_index(drop=True)
