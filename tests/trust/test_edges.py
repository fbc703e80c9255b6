import numpy as np
import pytest

from tests.trust import plain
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
