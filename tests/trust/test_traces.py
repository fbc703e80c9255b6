import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trust import plain
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.traces import group_traces, requester_totals, trace_shares
from trusttrace.analytics.trust.wtv import (
    admitted,
    requester_kinds,
    stored_vectors,
    worker_trust_vectors,
)
from trusttrace.graph.screening import verdicts
from trusttrace.jobs.screening.steadying import Steadied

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


@quick
@given(plain.small_graphs, st.integers(0, 3))
def test_trust_vectors_are_mean_strengths_of_trust(rows, hops):
    network = plain.network_of(rows)
    edges, verified = LocalEdges(network), np.array([0])
    kinds = requester_kinds(edges, verified)
    expected = np.zeros((len(network.workers), 3))
    for requester, kind in zip(network.requesters, kinds, strict=True):
        strengths = [plain.sot(rows, 0.5, requester, worker, hops) for worker in network.workers]
        expected[:, kind] += np.array(strengths) / np.sum(kinds == kind)
    np.testing.assert_allclose(worker_trust_vectors(edges, verified, hops), expected, atol=1e-12)


def test_one_more_edge_moves_few_stored_vectors_and_none_is_far_off():
    rows, verified = plain.random_graph(0, 200, 300, 0.04), np.arange(10)
    stored = stored_vectors(LocalEdges(plain.network_of(rows)), verified)
    edges = LocalEdges(plain.network_of([*rows, ("r150", "newcomer", 1)]))
    fresh, exact = stored_vectors(edges, verified), worker_trust_vectors(edges, verified)
    np.testing.assert_allclose(fresh, exact, rtol=5e-4)
    records = "1" + verdicts.pack(stored, "worker")
    kept = verdicts.unpack(Steadied(fresh, records, "worker", {}, "2").packed, "worker")[fresh.columns]
    np.testing.assert_allclose(kept, exact, rtol=0.051, atol=0.005 / len(exact))
    rewritten = [(each != stored.reindex(each.index)).any(axis="columns").mean() for each in (kept, fresh)]
    assert 0 < rewritten[0] < 0.05 < 0.5 < rewritten[1]


def test_the_busiest_unverified_requesters_are_the_active_ones():
    rows = [(f"r{r:02}", f"w{w}", 1) for r in range(21) for w in range(r + 1)] + [("r99", "w0", np.nan)]
    kinds = requester_kinds(LocalEdges(plain.network_of(rows)), np.array([20]))
    assert kinds.tolist() == [2] * 18 + [1, 1, 0, -1]


def test_crowddefense_wants_all_three_values_at_the_mean():
    assert admitted(np.array([[2, 2, 0.1], [0, 4, 0.1], [1, 0, 0.1]])).tolist() == [True, False, False]


def test_a_hub_leaves_no_noise_where_no_path_exists():
    """The hub's own workers lead nowhere, so beyond hop 0 its whole trace is on `far`."""
    rng = np.random.default_rng(0)
    rows = [("hub", f"own{w}", value) for w, value in enumerate(rng.uniform(0.5, 1, 100_000))]
    rows += [("hub", "shared", 0.9), ("other", "shared", 0.7), ("other", "far", 0.6)]
    traces = group_traces(LocalEdges(plain.network_of(rows)), np.array([0, -1]), 1, hops=3)
    assert traces.positive[0, 1, 0] == pytest.approx(1, abs=1e-6)
    assert np.count_nonzero(traces.positive[:, 1:]) == 1


def test_many_groups_blocks_and_threads_change_nothing(monkeypatch):
    network = plain.network_of(plain.random_graph(0, 40, 60, 0.1))
    group = np.arange(len(network.requesters)) % 19
    alone = [group_traces(LocalEdges(network), np.where(group == g, 0, -1), 1) for g in range(19)]
    monkeypatch.setattr("trusttrace.analytics.kernels.edges.BLOCK_SIZE", 100)
    together = group_traces(LocalEdges(network, threads=2), group, 19)
    np.testing.assert_array_equal(together.positive, np.dstack([traces.positive for traces in alone]))
    np.testing.assert_array_equal(together.penalty, np.dstack([traces.penalty for traces in alone]))


@quick
@given(plain.small_graphs)
def test_trace_shares_are_those_of_the_weighted_traces(rows):
    edges = LocalEdges(plain.network_of(rows))
    count = len(edges.requesters)
    weight, alone = 1.0 + np.arange(count), group_traces(edges, np.arange(count), count)
    in_group = weight[:, None] * (np.arange(count)[:, None] % 2 == [0, 1])
    positive, penalty = alone.positive @ in_group, alone.penalty @ in_group
    whole = np.maximum((positive + penalty).sum(axis=2, keepdims=True), 1e-30)
    expected = np.sqrt(np.hstack([positive / whole, penalty / whole])).transpose(0, 2, 1)
    np.testing.assert_allclose(trace_shares(edges, np.arange(count) % 2, 2, 2, weight), expected, atol=1e-3)
