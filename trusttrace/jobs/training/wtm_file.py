"""Reading back what `export wtm` wrote, and making sure that it describes this graph."""

import numpy as np
import pandas as pd

from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.paths import MAX_HOPS
from trusttrace.analytics.trust.wtm import MOST_GROUPS, Layout, TrustMatrices, trust_matrices
from trusttrace.errors import InputError
from trusttrace.ids import some
from trusttrace.ingest.formats.containers import source_name
from trusttrace.ingest.lists import read_table
from trusttrace.ingest.tables.cells import bad_rows_error
from trusttrace.options import Source
from trusttrace.progress import log

AGAIN = "Write it afresh with `trusttrace export wtm`."
ALIKE = 0.7
"""Files of this graph, also from before it grew, rank the workers with at least this correlation."""


def read_matrices(source: Source) -> TrustMatrices:
    """The rows may come in any order, and whole workers may be left out."""
    name, known = source_name(source), [*Layout().columns, *Layout(random_groups=MOST_GROUPS).columns]
    table = read_table(source, ["worker", "hop"], known, numbers=["hop", *known], others=True)
    found = table.columns.intersection(known)
    random_groups = int(found.str.startswith("group_").sum()) or None
    if missing := [column for column in Layout(random_groups=random_groups).columns if column not in found]:
        raise InputError(
            f"{name} is not a WTM file of the shape we write: it lacks {some(missing, 3)}. {AGAIN}"
        )
    if len(odd := table.index[~table["hop"].isin(range(MAX_HOPS + 1))]):
        raise bad_rows_error(name, pd.Series(f"the hop is not from 0 to {MAX_HOPS}.", odd), AGAIN)
    layout = Layout(int(table["hop"].max()), random_groups)
    # A column with no name is the row number that pandas adds.
    others = table.columns.difference(["worker", "hop", *layout.columns]).tolist()
    if others := [column for column in others if not table[column].equals(_row_numbers(table))]:
        raise InputError(f"{name} has columns that are no part of a WTM: {some(others, 3)}. {AGAIN}")

    table = table.sort_values(["worker", "hop"])
    hops = table.groupby("worker")["hop"].agg(["size", "nunique"])
    if len(uneven := hops.index[(hops != layout.hops + 1).any(axis="columns")]):
        raise InputError(
            f"{name} must have one row for each worker and each hop from 0 to {layout.hops}, "
            f"and does not for {some(uneven.tolist(), 3)}. {AGAIN}"
        )
    with np.errstate(over="ignore"):
        cells = table[layout.columns].to_numpy(np.float32)
    if not (valid := (np.isfinite(cells) & ((cells >= 0) | bool(random_groups))).all(axis=1)).all():
        problems = pd.Series("a trace is missing or out of range.", table.index[~valid].sort_values())
        raise bad_rows_error(name, problems, AGAIN)
    return TrustMatrices(layout, hops.index, cells.reshape(len(hops), layout.hops + 1, -1))


def _row_numbers(table: pd.DataFrame) -> pd.Series:
    return pd.Series(range(len(table)), table.index, "str")


def require_same_graph(name: str, matrices: TrustMatrices, edges: Edges) -> None:
    """A model learns one graph's bands, so one trained on another's would tag the wrong workers here."""
    rows = edges.workers.get_indexer(matrices.workers)
    if len(unknown := matrices.workers[rows < 0]):
        raise InputError(
            f"{name} is from another graph: this one lacks {len(unknown):,} of its workers, "
            f"such as {some(unknown.tolist(), 3)}. {AGAIN}"
        )
    # Another graph may use the same ids. How much each worker gets from its own requesters tells them apart.
    given, ours = matrices.cells[:, 0], trust_matrices(edges, matrices.layout._replace(hops=0)).cells[rows, 0]
    if np.allclose(given, ours, rtol=0.01, atol=0):
        return
    if np.allclose(np.sort(given, axis=None), np.sort(ours, axis=None), rtol=0.01, atol=0):
        log.warning("%s holds this graph's traces, but shuffled. That is of use only as a control.", name)
        return
    sums = pd.DataFrame({"given": np.abs(given).sum(axis=1), "ours": np.abs(ours).sum(axis=1)})
    if matrices.layout.random_groups or not sums.corr("spearman").loc["given", "ours"] >= ALIKE:
        raise InputError(
            f"{name} is from another graph, or state of it: its traces are not this one's. {AGAIN}"
        )
    log.warning("The graph has changed a little since %s was written. Training goes by the file.", name)
