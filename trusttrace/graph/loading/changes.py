"""What one load does to the graph, worked out in full before anything is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.analytics.network.bipartite import ROLES, Transactions, number_columns, positions, sorted_ids
from trusttrace.graph.cache.columns import Difference
from trusttrace.graph.schema import Conventions
from trusttrace.options import Role

BOOKKEEPING = ["load", "file_load", "superseded"]
"""The properties of a transaction that say how it came to be as it is."""


class FirstScreen(NamedTuple):
    """What a first screen makes of a load, for the bulk importer to write with it."""

    packed: Mapping[Role, pd.Series]  # everyone's verdict record, in the order of the ids
    arranged: pd.DataFrame  # the pairs that may be, with their ring


@dataclass
class Edit:
    """Rows to write, and the stored rows that they replace or that go. A column is a property, or the id of an end."""

    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    overwritten: pd.DataFrame = field(default_factory=pd.DataFrame)
    statements: pd.DataFrame = field(default_factory=pd.DataFrame)  # see `merged_transactions`

    def also_removing(self, removed: pd.DataFrame) -> "Edit":
        parts = [part for part in (self.overwritten, removed) if len(part)]
        return replace(self, overwritten=pd.concat(parts).drop_duplicates("key")) if len(removed) else self


@dataclass
class Changes:
    before: Conventions
    after: Conventions
    transactions: Edit = field(default_factory=Edit)  # with `requester` and `worker`
    answers: Edit = field(default_factory=Edit)  # with `worker` and `task_id`
    nodes: dict[str, Edit] = field(default_factory=dict)  # requester, worker or task -> rows with `id`
    identifiers: pd.DataFrame = field(default_factory=pd.DataFrame)  # role, id, kind, hash
    record: dict[str, object] = field(default_factory=dict)  # for the :Load node

    def __bool__(self) -> bool:
        edits = [self.transactions, self.answers, *self.nodes.values()]
        is_edited = any(len(edit.rows) or len(edit.overwritten) or len(edit.statements) for edit in edits)
        return is_edited or self.before != self.after or len(self.identifiers) > 0

    def ids(self, role: str) -> pd.Index:
        """Every node of one kind that the rows refer to, sorted."""
        column = "task_id" if role == "task" else role
        parts = [edit.rows[column] for edit in (self.transactions, self.answers) if column in edit.rows]
        if role in self.nodes:
            parts.append(self.nodes[role].rows["id"])
        if len(self.identifiers):
            parts.append(self.identifiers.loc[self.identifiers["role"] == role, "id"])
        ids = pd.concat([part.drop_duplicates() for part in parts]).unique() if parts else []
        return sorted_ids(pd.Index(ids, dtype="str"))[0]

    def difference(self, load: int) -> Difference:
        ids, edit = {role: self.ids(role) for role in ROLES}, self.transactions
        return Difference.of(ids, edit.rows.assign(load=load), edit.overwritten)

    @cached_property
    def numbered(self) -> Transactions:
        """The transactions as an export gives them from a graph that holds nothing else."""
        rows, requesters, workers = self.transactions.rows, self.ids("requester"), self.ids("worker")
        return Transactions(
            requesters,
            workers,
            self.after.threshold,
            bool(self.after.same_ids),
            positions(rows["requester"], requesters),
            positions(rows["worker"], workers),
            **number_columns(rows),
        )


def is_among(column: pd.Series, texts: pd.Series) -> pd.Series:
    """`column.isin`, without a Python string for each of many `texts`."""
    values, wanted = (pa.array(each.astype("str"), pa.large_string()) for each in (column, texts))
    return pd.Series(pc.is_in(values, wanted).to_numpy(zero_copy_only=False), column.index)
