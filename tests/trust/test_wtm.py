from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trust import plain
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.bands import RANKINGS, requester_bands
from trusttrace.analytics.trust.closure import PRIOR_PATHS, closure
from trusttrace.analytics.trust.wtm import Layout, trust_matrices


@settings(max_examples=40)
@given(plain.small_graphs, st.integers(1, 4))
def test_closure_counts_the_cycles_of_four_edges(rows, most):
    network, trusts = plain.network_of(rows), {row[:2] for row in rows if row[2] >= 0.5}
    niche = [w for w in network.workers if sum(w == worker for _, worker in trusts) <= most]
    degree = {r: sum(r == requester for requester, _ in trusts) for r in network.requesters}
    expected = []
    for r in network.requesters:
        others = [s for s in network.requesters if s != r]
        paths = sum({(r, w), (s, w)} <= trusts for s in others for w in niche)
        cycles = [
            1 / degree[s]
            for s in others
            for v, w in permutations(niche, 2)
            if {(r, v), (s, v), (s, w), (r, w)} <= trusts
        ]
        expected.append(sum(cycles) / max(degree[r], 1) / np.sqrt(paths + PRIOR_PATHS))
    assert closure(LocalEdges(network), most) == pytest.approx(expected)


@settings(max_examples=15)
@given(plain.small_graphs)
def test_each_cell_is_its_bands_mean_trace(rows):
    edges = LocalEdges(network := plain.network_of(rows))
    table = trust_matrices(edges, Layout(hops=1)).table()
    expected = table.astype(float) * 0
    for ranking, bands in zip(RANKINGS, requester_bands(edges), strict=True):
        for requester, band in zip(network.requesters, bands, strict=True):
            for hop in (0, 1):
                positive, penalty, _, total, _ = plain.path_sums(rows, 0.5, requester, hop)
                for part, sums in (("positive", positive), ("penalty", penalty)) if total else ():
                    for worker, value in sums.items():
                        share = value / total / np.sum(bands == band)
                        expected.loc[(worker, hop), f"{part}_{ranking}_{band + 1}"] += share
    np.testing.assert_allclose(table, expected, rtol=1e-5)


def test_a_rings_requesters_come_first_whatever_they_are_called():
    ring = [(f"s{r}", f"x{w}", 1) for r, w in np.ndindex(5, 8)]
    rows = plain.random_graph(0, 150, 300, 0.03) + ring
    network = plain.network_of(rows)
    bands = dict(zip(RANKINGS, requester_bands(LocalEdges(network)), strict=True))
    shill = network.requesters.str.startswith("s")
    for ranking in ("closure", "broad", "circle", "clique"):
        assert bands[ranking][shill].max() <= 1 <= bands[ranking][~shill].min(), ranking
    renamed = plain.network_of([(r[::-1], w[::-1], value) for r, w, value in rows])
    order = renamed.requesters.get_indexer(network.requesters.str[::-1])
    for ranking, again in zip(RANKINGS, requester_bands(LocalEdges(renamed)), strict=True):
        assert again[order].tolist() == bands[ranking].tolist(), ranking
