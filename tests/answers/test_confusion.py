"""The compiled steps of the default label estimator against their formulas."""

from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from trusttrace.analytics.answers.encoding.votes import Votes
from trusttrace.analytics.answers.estimators import calibration, confusion
from trusttrace.analytics.answers.estimators import confusion_kernels as kernels


def random_votes(seed, classes, tasks=12, workers=5):
    rng = np.random.default_rng(seed)
    answered = rng.random((tasks, workers)) < 0.7
    answered[np.arange(tasks), np.arange(tasks) % workers] = True
    task, worker = answered.nonzero()
    return Votes.of(task, worker, rng.integers(classes, size=len(task))), rng


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 10**6), st.integers(2, 4))
def test_the_e_step_follows_its_formula(seed, classes):
    votes, rng = random_votes(seed, classes)
    before, base_rate = rng.dirichlet(np.ones(classes), votes.tasks), rng.dirichlet(np.ones(classes))
    prior = 1 + rng.random((votes.workers, classes, classes))
    (block,) = kernels.blocks_of(votes, before.copy())
    counts = np.zeros_like(prior)
    kernels.add_counts(block, counts, np.zeros(classes))
    counts = prior + counts.transpose(0, 2, 1)
    totals = counts.sum(2)
    parameters = kernels.Parameters((counts / totals[..., None]).transpose(0, 2, 1).copy(), totals, base_rate)
    likelihood = kernels.likelihoods(block, parameters)
    others = kernels.others_posterior(block, likelihood, base_rate)
    kernels.update_posterior(block, likelihood, parameters)

    for task in range(votes.tasks):
        elsewhere = prior.copy()
        for vote in np.flatnonzero((votes.task != task) & votes.checked[votes.task]):
            elsewhere[votes.worker[vote], :, votes.label[vote]] += before[votes.task[vote]]
        rows = np.flatnonzero(votes.task == task)
        workers, labels = votes.worker[rows], votes.label[rows]
        factors = (elsewhere / elsewhere.sum(2, keepdims=True))[workers, :, labels]
        share = (counts / counts.sum(2, keepdims=True))[workers].mean(0)
        odds = base_rate * factors.prod(0)
        for place, label in enumerate(labels):
            odds *= 1 + (labels[:place] == label).sum() / (kernels.URN * share[:, label])
            without = base_rate * np.delete(factors, place, 0).prod(0)
            np.testing.assert_allclose(others[rows[place]], without / without.sum())
        np.testing.assert_allclose(block.truth[task], odds / odds.sum(), rtol=1e-6)


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 8))
def test_confidence_sums_over_every_pair_of_labels(seed, classes, votes):
    rng, ambiguous = np.random.default_rng(seed), 0.3
    likelihood, base_rate = 0.3 + rng.random((votes, classes)), rng.dirichlet(np.ones(classes))
    weight = rng.choice([0.5, 1], votes)
    seeing = likelihood - ambiguous / 3 * (likelihood @ base_rate)[:, None]
    odds = (1 - ambiguous) * base_rate * (seeing ** weight[:, None]).prod(0)
    for a, b in product(range(classes), repeat=2):
        pair = (
            ambiguous * base_rate[a] * base_rate[b] * ((seeing[:, [a, b]] @ [2 / 3, 1 / 3]) ** weight).prod()
        )
        np.add.at(odds, [a, b], [pair * 2 / 3, pair / 3])
    found = calibration.confidence(
        np.array([0, votes]), likelihood, weight, base_rate, ambiguous, np.array([1])
    )
    np.testing.assert_allclose(found, odds[1] / odds.sum())


def test_blocks_and_prefetching_change_nothing(monkeypatch):
    votes, _ = random_votes(0, classes=3, tasks=200)
    whole = confusion.fit_confusion(votes, 3, rounds=6)
    monkeypatch.setattr(kernels, "CELLS_A_BLOCK", 50)
    monkeypatch.setattr(kernels, "CACHE_BYTES", 0)
    parts = confusion.fit_confusion(votes, 3, rounds=6)
    np.testing.assert_allclose(parts.truth, whole.truth, rtol=1e-5)
    np.testing.assert_allclose(*(fit.confidence(whole.truth.argmax(1)) for fit in (parts, whole)))
    np.testing.assert_allclose(parts.without_each_vote(), whole.without_each_vote())


def test_thousands_of_votes_on_a_task_neither_overflow_nor_vanish():
    task, worker = np.divmod(np.arange(40 * 3000), 3000)
    label = np.where(np.random.default_rng(0).random(len(task)) < 0.8, task % 2, 1 - task % 2)
    fit = confusion.fit_confusion(Votes.of(task, worker, label), 2, rounds=3)
    assert fit.truth.argmax(1).tolist() == [0, 1] * 20
    assert (fit.confidence(np.arange(40) % 2) > 0.99).all()
