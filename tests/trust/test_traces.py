import numpy as np
import pytest
from hypothesis import given, settings

from tests.trust import plain
from trusttrace.analytics.edges import LocalEdges
from trusttrace.analytics.traces import group_traces, requester_totals

quick = settings(max_examples=40, deadline=None, derandomize=True)


def test_the_thesis_example():
    network = plain.network_of(plain.THESIS, 0.9)
    traces = group_traces(LocalEdges(network), np.array([0, -1, -1, -1]), 1, hops=1)
    assert (traces.positive - traces.penalty)[network.workers.get_loc("wt"), 1, 0] == pytest.approx(3.5 / 12)


@quick
@given(plain.small_graphs)
def test_group_traces_equal_enumeration(rows):
    network = plain.network_of(rows)
    edges = LocalEdges(network)
    group = np.array([1, 0, 1, -1])[: len(network.requesters)]
    traces, totals = group_traces(edges, group, 3, hops=3), requester_totals(edges, 3)
    expected = np.zeros((2, len(network.workers), 4, 3))
    for number, requester in enumerate(network.requesters):
        for hop in range(4):
            *sums, _, total, _ = plain.path_sums(rows, 0.5, requester, hop)
            assert totals[number, hop] == pytest.approx(total, abs=0, rel=1e-12)
            if total and group[number] >= 0:
                share = 1 / total / np.sum(group == group[number])
                expected[:, :, hop, group[number]] += [[s[w] * share for w in network.workers] for s in sums]
    # No absolute tolerance: where no path exists, the subtraction must leave an exact zero.
    np.testing.assert_allclose([traces.positive, traces.penalty], expected, rtol=1e-6)
