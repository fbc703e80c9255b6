"""Verdicts in the graph.

Neo4j can show a reader half of a commit, so each node's row is also packed into the one property `lookup`:
the fields of `FIELDS`, joined by tabs. Lookups read only that, and never mix two runs.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.graph.cache.shelf import Shelf
from trusttrace.graph.commits import Stamp
from trusttrace.graph.connection import Graph
from trusttrace.options import Role

VECTOR = ["wtv_verified", "wtv_active", "wtv_ordinary"]
"""A worker's trust vector. Its values are tiny, so they come rounded to significant digits."""

# Numbers are rounded to these decimals, so that a node is rewritten only when it has really changed.
FIELDS: dict[str, int | None] = {
    "verdict": None,
    "spam_probability": 3,
    "trust_score": 3,
    "percentile": 0,
    "approval_rate": 4,
    "transactions": 0,
    "requesters": 0,
    "ring": None,
    "reason": None,
    "credibility": 2,
    "early_warning": None,
    "decline_risk": 2,
    "inputs": None,  # those that moved the model most, for suspects
    **dict.fromkeys(VECTOR),
    "run": None,
}
UNSCREENED_NODE = {"verdict": "unknown", "reason": "Not screened yet."}
UNSCREENED = "\t".join(UNSCREENED_NODE.get(name, "") for name in FIELDS)

LABELLED = "Labelled "
"""How the reason of a labelled account begins."""

_READ_IDS = 100_000


def counterpart(role: Role) -> str:
    return "requesters" if role == "worker" else "workers"


def table_columns(role: Role) -> list[str]:
    """The columns of the verdict table."""
    return [counterpart(role) if name == "requesters" else name for name in list(FIELDS)[:9]]


def pack(table: pd.DataFrame, role: Role) -> pd.Series:
    """Each row of a verdict table as text, up to and including the tab before the run."""
    table = table.rename(columns={counterpart(role): "requesters"}).reindex(columns=list(FIELDS)[:-1])
    fields = []
    for name, column in table.items():
        if (decimals := FIELDS[str(name)]) is not None:
            rounded = pa.array(column.astype(float).round(decimals) + 0.0, from_pandas=True)
            fields.append(rounded.cast(pa.int64() if decimals == 0 else pa.float64()).cast(pa.string()))
        else:
            fields.append(
                pc.replace_substring(pa.array(column, from_pandas=True).cast(pa.string()), "\t", " ")
            )
    joined = pc.binary_join_element_wise(*fields, "", "\t", null_handling="replace")
    return pd.Series(joined, index=table.index, dtype="str")


def field(packed: pd.Series, name: str) -> pd.Series:
    """One text field of each packed row."""
    position = list(FIELDS).index(name)
    split = pc.split_pattern(pa.array(packed, pa.large_string()), "\t", max_splits=position + 1)
    return pd.Series(pc.list_element(split, position), index=packed.index, dtype="str")


def unpack(packed: pd.Series, role: Role) -> pd.DataFrame:
    """Packed rows, indexed by id, as a table with every field."""
    split = pc.split_pattern(pa.array(packed, pa.large_string()), "\t")
    columns = {}
    for position, (name, decimals) in enumerate(FIELDS.items()):
        text = pc.list_element(split, position)
        text = pc.if_else(pc.equal(text, ""), None, text)
        if decimals is None and name not in VECTOR:
            columns[name] = pd.array(text, dtype="str")
        else:
            numbers = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
            columns[name] = pd.array(numbers, dtype="Int64") if decimals == 0 else numbers
    columns["early_warning"] = np.asarray(columns["early_warning"] == "true")
    table = pd.DataFrame(columns, index=packed.index.rename(role))
    return table.rename(columns={"requesters": counterpart(role)})


def labels_in(table: pd.DataFrame) -> pd.Series:
    """Each unpacked row's verdict if a person gave it."""
    return table["verdict"].where(table["reason"].str.startswith(LABELLED, na=False))


def with_unscreened(packed: pd.Series, ids: Sequence[str]) -> pd.Series:
    """The rows of these ids. One that `packed` lacks is a newcomer's."""
    return packed.reindex(pd.Index(ids, dtype="str"), fill_value=UNSCREENED)


def read_packed(graph: Graph, role: Role, ids: Sequence[str] | None = None, own: bool = False) -> pd.Series:
    """The packed rows of these ids, or of everyone. With `own`, as the model gave them, under any label."""
    if ids is None and (stamp := graph.stamp()) and (kept := kept_rows(graph, stamp, role)) is not None:
        everyone = with_unscreened(kept, graph.read("screening/verdicts/ids", role)[0]["ids"]).sort_index()
        return everyone if own else under_labels(graph, role, everyone)
    if ids is None:
        name, wanted = (
            "screening/verdicts/packed_nodes",
            graph.read("screening/verdicts/nodes", role)[0]["nodes"],
        )
    else:
        name, wanted = "screening/verdicts/packed", list(ids)
    parts = []
    for start in range(0, max(len(wanted), 1), _READ_IDS):
        chunk = wanted[start : start + _READ_IDS]
        found = graph.read(name, role, ids=chunk, own=own, unscreened=UNSCREENED)[0]
        parts.append(pd.Series(found["packed"], index=pd.Index(found["ids"], dtype="str"), dtype="str"))
    return pd.concat(parts).sort_index() if ids is None else pd.concat(parts)


def under_labels(graph: Graph, role: Role, own: pd.Series) -> pd.Series:
    """The model's `own` rows, but the stored one for each account that a person has labelled."""
    labelled = [row["id"] for row in graph.read("facts/labels", role)]
    return read_packed(graph, role, labelled).reindex(own.index).fillna(own) if labelled else own


def keep_rows(graph: Graph, stamp: Stamp, role: Role, own: pd.Series) -> None:
    """Cache the model's own rows as the graph holds them. Accounts that come later are unscreened."""
    table = pa.table({"id": pa.array(own.index), "packed": pa.array(own)})
    Shelf(graph, f"{role}-rows").put(stamp, stamp.of("verdicts"), {"rows": table})


def kept_rows(graph: Graph, stamp: Stamp, role: Role) -> pd.Series | None:
    if not (tables := Shelf(graph, f"{role}-rows").get(stamp.of("verdicts"))):
        return None
    ids, packed = (pd.array(column, dtype="str") for column in tables["rows"].columns)
    return pd.Series(packed, pd.Index(ids))


def most_suspect_first(table: pd.DataFrame) -> pd.DataFrame:
    rank = table["verdict"].map({"spam": 0, "grey": 1}).fillna(2)
    order = ["rank", "spam_probability", "trust_score"]
    ranked = table.assign(rank=rank).sort_index().sort_values(order, ascending=[True, False, True])
    return ranked.drop(columns="rank")
