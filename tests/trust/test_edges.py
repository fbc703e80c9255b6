import numpy as np
import pytest

from tests.trust import plain
from trusttrace.analytics.kernels.coded import coded
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.network.bipartite import opposite


@pytest.mark.parametrize("shape", [(), (3,), (8,), (13,), (48,)])
@pytest.mark.parametrize("role", ["requester", "worker"])
def test_sums_over_edges_equal_dense_products(shape, role, monkeypatch):
    monkeypatch.setattr("trusttrace.analytics.kernels.edges.BLOCK_SIZE", 200)
    network = plain.network_of([*plain.random_graph(0, 30, 50, 0.1), ("idle", "idle", np.nan)])
    edges = LocalEdges(network, threads=2)
    far = np.random.default_rng(0).normal(size=(len(edges.ids(opposite(role))), *shape)).astype(np.float32)
    for name, weight in [("direct_trust", network.direct_trust), ("distrusted", ~network.trusted), (None, 1)]:
        dense = np.zeros((len(edges.ids(role)), len(far)))
        dense[getattr(network, role), getattr(network, opposite(role))] = weight
        np.testing.assert_allclose(edges.sum(role, name, far), dense @ far, atol=1e-5)


def test_around_keeps_the_pairs_that_touch_the_chosen():
    part = LocalEdges(plain.network_of(plain.THESIS)).around(workers=[0], requesters=[2])
    pairs = list(zip(part.requesters[part.requester], part.workers[part.worker], strict=True))
    assert pairs == [("r1", "w1"), ("r2", "w1"), ("r3", "w2"), ("r3", "wt")]


@pytest.mark.parametrize("role", ["worker", "requester"])
def test_the_pairs_of_some_accounts_are_those_of_a_plain_search(role):
    network = plain.network_of(plain.random_graph(0, 30, 40, 0.1))
    edges, accounts = LocalEdges(network), np.array([7, 2, 7, 19])
    row, pairs = edges.pairs_of(role, accounts)
    expected = [
        (position, network.requester[place], network.worker[place], network.favourable[place])
        for position, account in enumerate(accounts)
        for place in np.flatnonzero(getattr(network, role) == account)
    ]
    assert list(zip(row, pairs.requester, pairs.worker, pairs.favourable, strict=True)) == expected
    np.testing.assert_equal(edges.pairs_at(pairs.code), pairs)


@pytest.mark.parametrize("distinct", [1, 255, 256, 257, 65_535, 65_536, 200_000])
def test_a_coded_column_reads_as_it_was(distinct):
    column = np.random.default_rng(0).permutation(np.resize(np.arange(distinct) / 3, 300_000))
    rows = np.array([299_999, 0, 5])
    np.testing.assert_equal([np.asarray(coded(column)), coded(column)[rows]], [column, column[rows]])
    assert (coded(column).nbytes < column.nbytes) == (distinct < 65_536)
