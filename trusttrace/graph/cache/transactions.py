"""The cached transactions: a whole copy, and a small file for each load since, which names the state before it."""

from collections.abc import Callable

import pyarrow as pa

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.graph.cache.columns import Columns, Difference, applied, as_arrow, id_index, id_table
from trusttrace.graph.cache.shelf import Shelf
from trusttrace.graph.commits import Stamp
from trusttrace.graph.connection import Graph

MOST_LOADS = 100
"""So many loads' files are joined into one. Posts can make a load every second."""


def read(graph: Graph, export: Callable[[], Columns]) -> Columns:
    """From the cache if it shows the graph as it is, and else by `export`."""
    if graph.workspace is None or (stamp := graph.stamp()) is None:
        return export()
    if found := _cached(graph, stamp):
        return found
    found = export()
    if (after := graph.stamp()) and after.of("facts") == stamp.of("facts"):
        put(graph, stamp, found)
        _loads(graph).drop()
    return found


def put(graph: Graph, stamp: Stamp, whole: Columns) -> None:
    tables: dict[str, pa.Table] = {role: id_table(whole.ids[role]) for role in ROLES}
    _copies(graph).put(stamp, stamp.of("facts"), tables | {"rows": as_arrow(whole.rows)})


def extend(graph: Graph, before: Stamp, difference: Callable[[], Difference]) -> None:
    """Note a load. The caller has been the writer since `before`."""
    loads, state, after = _loads(graph), before.of("facts"), graph.stamp()
    if not (after and after.outside == before.outside and (loads.has(state) or _copies(graph).has(state))):
        return
    differences, is_full = [difference()], len(loads) >= MOST_LOADS
    if is_full:
        earlier, state = _since_copy(loads, state)
        differences += earlier.values()
    tables = Difference.joined(differences)._asdict() | {"follows": pa.table({"state": [state]})}
    loads.put(after, after.of("facts"), tables, alone=is_full)


def _copies(graph: Graph) -> Shelf:
    return Shelf(graph, "transactions")


def _loads(graph: Graph) -> Shelf:
    return Shelf(graph, "loads")


def _since_copy(loads: Shelf, state: str) -> tuple[dict[str, Difference], str]:
    """The loads that lead to `state`, by the state that each left; and the state before them all."""
    found = {}
    while state not in found and (tables := loads.get(state)):
        found[state] = Difference(*(tables[name] for name in Difference._fields))
        state = tables["follows"]["state"][0].as_py()
    return found, state


def _cached(graph: Graph, stamp: Stamp) -> Columns | None:
    loads, state = _since_copy(_loads(graph), stamp.of("facts"))
    if not (tables := _copies(graph).get(state)):
        return None
    whole = Columns({role: id_index(tables[role]) for role in ROLES}, tables["rows"].to_pandas())
    del tables
    if not loads:
        return whole
    difference = Difference.joined(list(loads.values()))
    expected = len(whole.rows) + len(difference.added) - len(difference.removed)
    if len((whole := applied(whole, difference)).rows) != expected:
        return None
    put(graph, stamp, whole)
    _loads(graph).drop(loads)
    return whole
