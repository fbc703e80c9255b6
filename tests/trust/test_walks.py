import numpy as np
import pytest

from tests.trust import plain
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.path_sums import requester_sums
from trusttrace.analytics.trust.sot import strength_of_trust, trust_table
from trusttrace.analytics.trust.walks import Walker


def test_walks_are_unbiased_and_their_error_is_honest():
    rows = plain.random_graph(3)
    walker = Walker(plain.network_of(rows))
    for worker in range(3):
        runs = [walker.sums(0, worker, 3, 500, seed) for seed in range(64)]
        for hop in (1, 2, 3):
            positive, penalty, _, total, _ = plain.path_sums(rows, 0.5, "r0", hop)
            exact = [positive[f"w{worker}"], penalty[f"w{worker}"], total]
            drawn = np.array([[r.sums.positive[hop], r.sums.penalty[hop], r.sums.total[hop]] for r in runs])
            assert np.all(np.abs(drawn.mean(axis=0) - exact) <= 4 * drawn.std(axis=0) / 8 + 1e-9)
            traces = (drawn[:, 0] - drawn[:, 1]) / drawn[:, 2]
            assert np.mean([r.stderr[hop] for r in runs]) == pytest.approx(traces.std(), rel=0.25)
        sot = np.mean([trust_table(r.sums)["sot"].iloc[-1] for r in runs])
        assert sot == pytest.approx(plain.sot(rows, 0.5, "r0", f"w{worker}", 3), abs=0.01)


def test_the_error_of_each_workers_sot_is_honest(monkeypatch):
    monkeypatch.setattr("trusttrace.analytics.trust.walks.WORKERS_AT_ONCE", 4)
    rows = plain.random_graph(3)
    walker = Walker(plain.network_of(rows))
    sot, stderr = np.array([walker.strengths(0, 2, 1000, seed) for seed in range(50)]).swapaxes(0, 1)
    exact = [plain.sot(rows, 0.5, "r0", f"w{worker}", 2) for worker in range(6)]
    assert np.all(np.abs(sot.mean(axis=0) - exact) <= 4 * sot.std(axis=0) / np.sqrt(50))
    np.testing.assert_allclose(stderr.mean(axis=0), sot.std(axis=0), rtol=0.3)


def test_the_error_holds_for_workers_that_few_walks_reach():
    network = plain.network_of(plain.random_graph(0, 100, 600, 0.02))
    sot, stderr = Walker(network).strengths(0, 2, 300)
    exact = strength_of_trust(requester_sums(LocalEdges(network), 0, 2))[:, 2]
    assert np.mean((sot == 0) & (exact != 0)) > 0.02
    errors = np.abs(sot - exact) / stderr
    assert np.mean(errors < 2) > 0.95
    assert errors.max() > 0.8


def test_a_requester_who_trusts_nobody_has_no_paths():
    walked = Walker(plain.network_of([("r", "w", 0.25)])).sums(0, 0, 2, 10)
    table = trust_table(walked.sums)
    assert table["penalty"].tolist() == [0.75, 0, 0]
    assert table["trace"].tolist() == walked.stderr.tolist() == [0, 0, 0]
