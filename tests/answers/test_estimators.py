"""The estimators on made-up crowds, and the published ones against plain versions."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.answers.crowds import (
    ambiguous_crowd,
    copying_ring,
    labelling_crowd,
    measuring_crowd,
    table,
    ticking_crowd,
)
from benchmarks.answers.sets import accuracy, ours
from trusttrace.analytics.answers.encoding.encoded import encode, with_domains
from trusttrace.analytics.answers.encoding.grouped import quantiles
from trusttrace.analytics.answers.inference import infer


def error(answers, truth, method="default"):
    return (ours(answers, method)["truth"] - truth).abs().mean()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-50, 50)), min_size=1, max_size=40))
def test_grouped_medians_are_the_plain_ones(rows):
    group, values = np.array(rows).T
    expected = pd.Series(values).groupby(group).median().reindex(range(4))
    np.testing.assert_allclose(quantiles(group, values.astype(float), 4, 0.5)[0], expected)


@pytest.mark.parametrize("method", ["mean", "median"])
def test_mean_and_median_are_the_plain_ones(method):
    answers, _ = measuring_crowd(0, tasks=30, each=4)
    expected = answers["value"].astype(float).groupby(answers["task_id"]).agg(method)
    np.testing.assert_allclose(ours(answers, method)["truth"], expected)


def test_majority_vote_is_the_plain_one():
    answers, _ = labelling_crowd(0, tasks=80, each=4)
    found = ours(answers, "majority")
    for task, labels in answers.groupby("task_id")["value"]:
        counts = Counter(labels)
        best = sorted(label for label in counts if counts[label] == max(counts.values()))
        assert (found["truth"][task], found["tied"][task]) == (best[0], len(best) > 1)
    assert found["tied"].any()


def test_dawid_skene_is_the_plain_one():
    answers, _ = labelling_crowd(1, tasks=120, workers=6, each=6, classes=3)
    said = np.eye(3)[answers.pivot(index="task_id", columns="worker", values="value").astype(int)]
    belief = said.mean(1)
    for _ in range(100):
        confusion = np.einsum("tk,twl->wkl", belief, said) + 1e-10
        confusion /= confusion.sum(2, keepdims=True)
        belief = belief.mean(0) * np.einsum("twl,wkl->twk", said, confusion).prod(1)
        belief /= belief.sum(1, keepdims=True)
    found = ours(answers, "dawid-skene")
    assert found["truth"].astype(int).tolist() == belief.argmax(1).tolist()
    np.testing.assert_allclose(found["confidence"], belief.max(1), atol=1e-3)


def test_eta2_is_the_papers_iteration():
    answers, _ = measuring_crowd(2, tasks=40, workers=25, each=25, spread=0.2)
    value = answers.pivot(index="task_id", columns="worker", values="value").astype(float).to_numpy()
    squared = np.ones(25)
    for _ in range(100):
        truth = value @ squared / squared.sum()
        off = (value - truth[:, None]) ** 2
        squared = len(value) / (off / (off * squared).mean(1, keepdims=True)).sum(0)
    np.testing.assert_allclose(ours(answers, "eta2")["truth"], truth, rtol=1e-5)


@pytest.mark.parametrize("shape", [{"spread": 0.9}, {"bias": 1.0}, {"tails": 2}])
def test_the_default_beats_mean_and_median_where_workers_differ(shape):
    crowd = measuring_crowd(3, **shape)
    assert error(*crowd) < 0.95 * min(error(*crowd, "mean"), error(*crowd, "median"))


@pytest.mark.parametrize("shape", [{}, {"each": 2}, {"factors": True}])
def test_intervals_hold_the_truth_nine_times_in_ten(shape):
    answers, truth = measuring_crowd(4, tasks=800, **shape)
    found = ours(answers).reindex(truth.index)
    assert 0.85 <= truth.between(found["low"], found["high"]).mean() <= 0.95


def test_busy_workers_do_not_shift_everyone_by_their_bias():
    rng, task = np.random.default_rng(0), np.arange(900).repeat(4)
    worker = np.column_stack([np.tile([0, 1, 2], (900, 1)), rng.integers(3, 60, 900)]).ravel()
    truth = rng.uniform(20, 80, 900)
    found = ours(table(task, worker, truth[task] + 3 * (worker < 3) + rng.normal(size=len(task))))
    assert abs(np.mean(found["truth"] - truth[found.index.astype(int)])) < 0.5


@pytest.mark.parametrize(
    "shape",
    [{"spread": 0.8, "leaning": 0.8}, {"imbalance": 1, "hardness": 1}, {"ordinal": True, "spread": 0.7}],
)
def test_the_default_beats_the_vote_where_workers_differ(shape):
    answers, truth = labelling_crowd(5, **shape)
    assert (
        accuracy(ours(answers)["truth"], truth) > accuracy(ours(answers, "majority")["truth"], truth) + 0.02
    )


@pytest.mark.parametrize(
    "crowd",
    [
        labelling_crowd(8, tasks=800, each=12, hardness=1.5, skill=3),
        ambiguous_crowd(8, tasks=800),
        ambiguous_crowd(8, tasks=800, each=7, rates=(4, 1)),
        ambiguous_crowd(8, tasks=800, each=3, workers=900),
        labelling_crowd(8, each=3, skill=8, hardness=0),
    ],
    ids=["tempting mistakes", "ambiguous tasks", "a rare label", "few answers a worker", "a flawless crowd"],
)
def test_confidence_is_near_accuracy_and_the_vote_is_no_better(crowd):
    answers, truth = crowd
    found = ours(answers)
    right = found["truth"] == truth.reindex(found.index)
    assert -0.08 < found["confidence"].mean() - right.mean() < 0.05  # it errs low on made-up crowds
    assert right.mean() > accuracy(ours(answers, "majority")["truth"], truth) - 0.015


def test_a_rare_label_does_not_take_the_tasks_that_split_the_crowd():
    rng, (task, worker) = np.random.default_rng(0), np.divmod(np.arange(300 * 20), 20)
    truth, split = np.arange(300) % 4, (np.arange(300) % 4 < 2) & (rng.random(300) < 0.4)
    draw = rng.random(len(task))
    label = np.where(split[task] & (draw < 0.3), 1 - truth[task], truth[task])
    label = np.where(draw > np.where(split[task], 0.86, 0.98), 4, label)  # "can't tell"
    found = ours(table(task, (worker + 7 * task) % 90, label))["truth"]
    assert (found == "4").sum() <= 2


@pytest.mark.parametrize("options", [6, 40])
def test_sets_are_found_option_by_option(options):
    answers, truth = ticking_crowd(0, tasks=200, options=options, extras=0.2 / options)
    whole = ours(answers.assign(value=answers["value"].str.replace("\n", ",")), "majority")
    assert accuracy(ours(answers)["truth"], truth) > accuracy(whole["truth"], truth) + 0.05


def test_an_option_that_stands_alone_is_never_joined_to_another():
    answers, _ = ticking_crowd(1, each=4, misses=0.5)
    answers["value"] = answers["value"].mask(np.random.default_rng(0).random(len(answers)) < 0.4, "none")
    found = ours(answers)["truth"]
    assert (found == "none").any() and not found.str.contains("none,").any()


def test_a_ring_that_gives_a_third_of_the_answers_is_one_voice():
    answers, truth = labelling_crowd(6)
    both = pd.concat([answers, copying_ring(answers, truth, np.random.default_rng(0), [300] * 5)])
    alone = accuracy(ours(answers)["truth"], truth)
    assert accuracy(ours(both.reset_index(drop=True))["truth"], truth) >= alone - 0.02
    assert accuracy(ours(both, "majority")["truth"], truth) < alone - 0.1


@pytest.mark.parametrize("crowd", [labelling_crowd, measuring_crowd, ticking_crowd])
def test_the_order_of_rows_changes_nothing(crowd):
    answers, _ = crowd(7, tasks=150, each=4)
    shuffled = answers.sample(frac=1, random_state=0).reset_index(drop=True)
    pd.testing.assert_frame_equal(ours(shuffled), ours(answers), check_exact=True)


def levels(noise, domain=0, batch=None, decay=0.8):
    """The expertise of six workers, the first of whom has this noise by task and the others 1."""
    rng, (task, worker) = np.random.default_rng(0), np.divmod(np.arange(6 * len(noise)), 6)
    value = 50 + task + rng.normal(size=len(task)) * np.where(worker == 0, noise[task], 1)
    encoded = encode(table(task, worker, value, domain=np.broadcast_to(domain, len(noise))[task]))
    encoded = with_domains(encoded, encoded.tasks["domain"])
    found = infer(encoded, batch=None if batch is None else batch[task], decay=decay).expertise
    return found.set_index(["worker", "domain"])["expertise"]


def test_expertise_is_by_domain():
    found = levels(np.repeat([0.3, 3], 80), np.repeat(["birds", "cars"], 80))
    assert found["0", "birds"] > 1.4 * found["1", "birds"]
    assert found["0", "cars"] < 0.6 * found["1", "cars"]


def test_expertise_follows_the_later_batches():
    noise, batch = np.repeat([3, 0.5], 80), np.arange(160) // 20
    assert (
        levels(noise, batch=batch, decay=0.3)["0", "0"] > 1.5 * levels(noise, batch=batch, decay=1)["0", "0"]
    )
