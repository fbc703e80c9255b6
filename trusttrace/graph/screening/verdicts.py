"""Verdicts in the graph.

Neo4j can show a reader half of a commit, so each node's row is also packed into the one property `lookup`:
its record, which is the values of `FIELDS` joined by tabs, less the empty ones at the end.
Lookups read only that, and never mix two runs.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.graph.cache.shelf import Shelf
from trusttrace.graph.commits import Stamp
from trusttrace.graph.connection import Graph
from trusttrace.machine import release_memory, thread_count
from trusttrace.options import Role
from trusttrace.options.verdict_record import FIELDS, counterpart

UNSCREENED_NODE = {"verdict": "unknown", "reason": "Not screened yet."}
UNSCREENED = "\t".join(UNSCREENED_NODE.get(name, "") for name in FIELDS).rstrip("\t")

_READ_IDS, _PIECE_ROWS = 100_000, 30_000

Table = TypeVar("Table", pd.Series, pd.DataFrame)


def by_piece(compute: Callable[[slice], Table], count: int) -> list[Table]:
    """Records are long, so many are worked on a piece at a time, on all cores."""
    if count <= _PIECE_ROWS:
        return [compute(slice(None))]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(compute, (slice(at, at + _PIECE_ROWS) for at in range(0, count, _PIECE_ROWS))))


def in_pieces(compute: Callable[[slice], Table], index: pd.Index) -> Table:
    pieces = by_piece(compute, len(index))
    return (pd.concat(pieces, ignore_index=True) if len(pieces) > 1 else pieces[0]).set_axis(index)


def _as_arrow(texts: pd.Series) -> pa.Array:
    """Given the series itself, Arrow would look for its methods among the ids, for which pandas hashes them all."""
    return pa.array(texts.astype("str").array, pa.large_string())


def pack(table: pd.DataFrame, role: Role) -> pd.Series:
    """Each row of a table as a record. A field that the table lacks is empty."""
    table = table.rename(columns={counterpart(role): "requesters"}).reindex(columns=list(FIELDS))
    fields = []
    for name, column in table.items():
        if (decimals := FIELDS[str(name)].decimals) is not None:
            rounded = pa.array(column.astype(float).round(decimals) + 0.0, from_pandas=True)
            fields.append(rounded.cast(pa.int64() if decimals == 0 else pa.float64()).cast(pa.string()))
        else:
            fields.append(
                pc.replace_substring(pa.array(column, from_pandas=True).cast(pa.string()), "\t", " ")
            )
    joined = pc.binary_join_element_wise(*fields, "\t", null_handling="replace")
    return pd.Series(pc.ascii_rtrim(joined, "\t"), index=table.index, dtype="str")


def without_run(packed: pd.Series) -> pd.Series:
    """`run + without_run(packed)` are the same records from that run."""
    return packed.str.lstrip("0123456789")


def field(packed: pd.Series, name: str) -> pd.Series:
    """One field of each record, as text."""
    pattern = f"^(?:[^\t]*(?:\t|$)){{{list(FIELDS).index(name)}}}(?P<field>[^\t]*)"
    found = pc.extract_regex(_as_arrow(packed), pattern)
    return pd.Series(pc.struct_field(found, 0), index=packed.index, dtype="str")


def unpack(packed: pd.Series, role: Role, empty_flag: bool | None = False) -> pd.DataFrame:
    """Records, indexed by id, as a table with every field."""
    return in_pieces(lambda rows: _unpacked(packed.iloc[rows], role, empty_flag), packed.index.rename(role))


def _unpacked(packed: pd.Series, role: Role, empty_flag: bool | None) -> pd.DataFrame:
    padded = _as_arrow(packed.astype("str") + "\t" * len(FIELDS))
    split, columns = pc.split_pattern(padded, "\t", max_splits=len(FIELDS)), {}
    for position, (name, spec) in enumerate(FIELDS.items()):
        text = pc.list_element(split, position)
        text = pc.if_else(pc.equal(text, ""), None, text)
        if spec.kind == "text":
            columns[name] = pd.array(text, dtype="str")
        elif spec.kind == "flag":
            flags = pd.BooleanDtype().__from_arrow__(pc.equal(text, "true"))
            columns[name] = flags if empty_flag is None else flags.to_numpy(bool, na_value=empty_flag)
        else:
            numbers = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
            columns[name] = pd.array(numbers, dtype="Int64") if spec.decimals == 0 else numbers
    table = pd.DataFrame(columns, index=packed.index.rename(role))
    return table.rename(columns={"requesters": counterpart(role)})


def with_unscreened(packed: pd.Series, ids: Sequence[str]) -> pd.Series:
    """The rows of these ids. One that `packed` lacks is a newcomer's."""
    return packed.reindex(pd.Index(ids, dtype="str"), fill_value=UNSCREENED)


def _nodes_by_id(graph: Graph, role: Role) -> list[int]:
    """In this order, so that the records need no sorting, which would hold them three times."""
    found = graph.read("screening/verdicts/nodes", role)[0]
    return np.array(found["nodes"], int)[pd.array(found["ids"], dtype="str").argsort()].tolist()


def screened_rows(graph: Graph, role: Role) -> pd.Series:
    """The model's own rows. Accounts that are unscreened may be missing."""
    kept = kept_rows(graph, stamp, role) if (stamp := graph.stamp()) else None
    return read_packed(graph, role, own=True) if kept is None else kept


def read_packed(graph: Graph, role: Role, ids: Sequence[str] | None = None, own: bool = False) -> pd.Series:
    """The packed rows of these ids, or of everyone. With `own`, as the model gave them, under any label."""
    if ids is None and (stamp := graph.stamp()) and (kept := kept_rows(graph, stamp, role)) is not None:
        everyone = with_unscreened(kept, graph.read("screening/verdicts/ids", role)[0]["ids"]).sort_index()
        return everyone if own else under_labels(graph, role, everyone)
    wanted: list[int] | list[str]
    if ids is None:
        name, wanted = (
            "screening/verdicts/packed_nodes",
            _nodes_by_id(graph, role),
        )
    else:
        name, wanted = "screening/verdicts/packed", list(ids)
    parts = []
    for start in range(0, max(len(wanted), 1), _READ_IDS):
        chunk = wanted[start : start + _READ_IDS]
        found = graph.read(name, role, ids=chunk, own=own, unscreened=UNSCREENED)[0]
        parts.append(pd.Series(found["packed"], index=pd.Index(found["ids"], dtype="str"), dtype="str"))
    return pd.concat(parts)


def under_labels(graph: Graph, role: Role, own: pd.Series) -> pd.Series:
    """The model's `own` rows, but the stored one for each account that a person has labelled."""
    labelled = [row["id"] for row in graph.read("facts/labels", role)]
    return read_packed(graph, role, labelled).reindex(own.index).fillna(own) if labelled else own


def keep_rows(graph: Graph, stamp: Stamp, role: Role, own: pd.Series) -> None:
    """Cache the model's own rows as the graph holds them. Accounts that come later are unscreened."""
    table = pa.table({"id": pa.array(own.index), "packed": _as_arrow(own)})
    Shelf(graph, f"{role}-rows").put(stamp, stamp.of("verdicts"), {"rows": table})


def kept_rows(graph: Graph, stamp: Stamp, role: Role) -> pd.Series | None:
    if not (tables := Shelf(graph, f"{role}-rows").get(stamp.of("verdicts"))):
        return None
    ids, packed = (pd.array(column, dtype="str") for column in tables["rows"].columns)
    return pd.Series(packed, pd.Index(ids))


def most_suspect_first(table: pd.DataFrame) -> pd.DataFrame:
    """It empties `table`, and moves texts by their codes, so as never to hold the reasons twice."""
    rank = (table["verdict"] != "spam").astype(int) + ~table["verdict"].isin(["spam", "grey"])
    by_id = table.index.array.argsort()
    keys = table["trust_score"], -table["spam_probability"], rank
    release_memory()
    order, columns = by_id[np.lexsort([key.to_numpy(float)[by_id] for key in keys])], {}
    for name in list(table):
        if table[name].dtype == "str":
            codes, texts = table.pop(name).array.factorize()
            columns[name] = texts.take(codes[order], allow_fill=True)
        else:
            columns[name] = table.pop(name).array.take(order)
    release_memory()
    return pd.DataFrame(columns, table.index.take(order), copy=False)
