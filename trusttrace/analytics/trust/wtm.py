"""Worker trust matrices (WTMs): where a worker's trust comes from, and from how far away.

    WTM(w)[k, g] = the mean, over the requesters r of group g, of trace(r, w) at hop k

A spam worker can buy a high approval rate, but not the trust of the groups that honest workers get theirs from.
By default the groups are the `bands`, and each trace's positive part and penalty are kept apart, since one rejection
says more than one approval fewer. With random groups it is the thesis's matrix, with whole traces.

Source: Ye, "Trust Management in Crowdsourcing Environments", PhD thesis, Macquarie University, 2018, 5.1.2.5 and
5.2.1.2.

With all four requesters of the thesis's example in one group, wt has:

>>> from trusttrace.analytics.kernels.edges import LocalEdges
>>> from trusttrace.analytics.trust.paths import worked_example
>>> matrices = trust_matrices(LocalEdges(worked_example()), Layout(hops=1, random_groups=1))
>>> matrices.table().loc["wt"].round(3)  # doctest: +NORMALIZE_WHITESPACE
     group_0
hop
0      0.042
1      0.073
"""

from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.bands import BANDS, RANKINGS, band_names, requester_bands
from trusttrace.analytics.trust.traces import group_traces, requester_totals
from trusttrace.options.trust import HOPS

PARTS = ("positive", "penalty")
MOST_GROUPS = 256


class Layout(NamedTuple):
    """The rows and columns of a WTM."""

    hops: int = HOPS
    random_groups: int | None = None

    @property
    def groups(self) -> list[str]:
        return [f"group_{n}" for n in range(self.random_groups)] if self.random_groups else band_names()

    @property
    def columns(self) -> list[str]:
        return (
            self.groups
            if self.random_groups
            else [f"{part}_{band}" for part in PARTS for band in self.groups]
        )


class TrustMatrices(NamedTuple):
    layout: Layout
    workers: pd.Index
    cells: np.ndarray  # float32: workers x hops x columns

    def table(self) -> pd.DataFrame:
        """A row for each worker and hop."""
        rows = pd.MultiIndex.from_product(
            [self.workers, range(self.layout.hops + 1)], names=["worker", "hop"]
        )
        return pd.DataFrame(self.cells.reshape(len(rows), -1), rows, self.layout.columns, copy=False)

    def parts(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Workers x hops x PARTS x groups, all at least 0. A whole trace goes to the part that its sign says."""
        cells = self.cells[rows]
        if self.layout.random_groups:
            return np.maximum(np.stack([cells, -cells], axis=2), 0)
        return cells.reshape(*cells.shape[:2], len(PARTS), len(self.layout.groups))


def band_traces(edges: Edges, hops: int, rankings: int = len(RANKINGS)) -> np.ndarray:
    """Workers x hops x PARTS x bands, for the first `rankings` of RANKINGS."""
    totals = requester_totals(edges, hops)
    cells = np.empty((len(edges.workers), hops + 1, len(PARTS), rankings, BANDS), np.float32)
    for ranking, band in enumerate(islice(requester_bands(edges), rankings)):
        traces = group_traces(edges, band, BANDS, hops, totals=totals)
        cells[:, :, 0, ranking], cells[:, :, 1, ranking] = traces.positive, traces.penalty
    return cells.reshape(*cells.shape[:3], rankings * BANDS)


def trust_matrices(edges: Edges, layout: Layout) -> TrustMatrices:
    """Every worker's WTM."""
    if groups := layout.random_groups:
        group = np.random.default_rng(0).permutation(len(edges.requesters)) % groups
        traces = group_traces(edges, group, groups, layout.hops)
        cells = np.subtract(traces.positive, traces.penalty)
    else:
        cells = band_traces(edges, layout.hops).reshape(
            len(edges.workers), layout.hops + 1, len(layout.columns)
        )
    return TrustMatrices(layout, edges.workers, cells)
