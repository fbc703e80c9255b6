"""Writing the edges of many pairs, on two connections: Neo4j works on a transaction with one thread."""

from collections.abc import Callable

import pandas as pd

from trusttrace.graph.connection import Graph, Run
from trusttrace.graph.statements import batches

PAIR = ["requester", "worker"]
WORTH_PARTING = 4000
BATCH_PAIRS = 2500
"""The changes of a larger batch outlive Java's young collections, and are copied at each."""


def write_pairs(graph: Graph, rows: pd.DataFrame, write: Callable[[pd.DataFrame, Run], None]) -> None:
    """Call `write` on each batch, in a transaction of its own.

    Each role's accounts are cut in two, so batches that run together share none, and can't deadlock.
    """
    if rows.empty:
        return
    rows = rows.sort_values(PAIR)  # in this order, a batch reads and writes fewer of the store's pages
    if len(rows) < WORTH_PARTING or graph.is_in_transaction:
        graph.transact_all(write, [[batches(rows)]], len(rows))
        return
    requester, worker = (pd.factorize(rows[role])[0] % 2 for role in PAIR)
    turns = [
        [batches(rows[(requester == half) & (worker == half ^ turn)], BATCH_PAIRS) for half in (0, 1)]
        for turn in (0, 1)
    ]
    graph.transact_all(write, turns, len(rows))
