import numpy as np
import pandas as pd
import pytest

from benchmarks.answers.crowds import careless_workers, copying_ring, labelling_crowd, measuring_crowd, table
from trusttrace.analytics.answers.spam.findings import find_answer_spam


def spam_among(*parts):
    found = find_answer_spam(pd.concat(parts, ignore_index=True))
    return found[found["spam"]]


@pytest.fixture(scope="module")
def crowd():
    return labelling_crowd(0, spread=0.2)


@pytest.mark.parametrize(("kind", "reason"), [("random", "Answers at random"), ("constant", "Always gives")])
def test_careless_workers_are_found(crowd, kind, reason):
    spam = spam_among(crowd[0], careless_workers(crowd[0], np.random.default_rng(0), kind, [150] * 3))
    assert spam.index.tolist() == [f"{kind}{number}" for number in range(3)]
    assert spam["reason"].str.startswith(reason).all() and spam["ring"].isna().all()


def test_random_numbers_are_found():
    answers, _ = measuring_crowd(0)
    guesses = table(np.arange(80), "guesser", np.random.default_rng(1).uniform(20, 80, 80), domain=0)
    assert spam_among(answers, guesses).index.tolist() == ["guesser"]


def test_two_rings_are_told_apart(crowd):
    rng = np.random.default_rng(0)
    rings = [copying_ring(*crowd, rng, [60] * 3, pool=80, slips=0.02, name=name) for name in "ab"]
    spam = spam_among(crowd[0], *rings)
    assert spam["ring"].to_dict() == {"a0": 0, "a1": 0, "a2": 0, "b0": 1, "b1": 1, "b2": 1}
    assert spam["reason"].str.contains("copying ring of 3").all()


def test_experts_who_always_agree_are_no_ring(crowd):
    assert spam_among(crowd[0], copying_ring(*crowd, np.random.default_rng(0), [600] * 3, knows=1)).empty


def test_weak_contrary_and_barely_seen_workers_are_not_spam(crowd):
    answers, truth = crowd
    weak = copying_ring(answers, truth, np.random.default_rng(0), [200], knows=0.35, name="weak")
    contrary = table(truth.index, "contrary", 3 - truth.astype(int).to_numpy(), domain=0)
    found = find_answer_spam(
        pd.concat([answers, weak, contrary, table(np.arange(5), "new", 3, domain=0)], ignore_index=True)
    )
    assert not found["spam"].any()
    assert found["judged"][["weak0", "contrary", "new"]].tolist() == [True, True, False]


def test_opinions_accuse_nobody():
    task, worker = np.divmod(np.arange(1800), 30)
    assert spam_among(table(task, worker, np.random.default_rng(0).integers(5, size=1800))).empty


def test_only_impossible_speed_is_spam_by_itself(crowd):
    answers = crowd[0]
    fastest, quick = answers["worker"].value_counts().index[:2]
    seconds = answers["worker"].map({fastest: 0.5, quick: 4}).fillna(30)
    spam = spam_among(answers.assign(seconds=seconds))
    assert spam.index.tolist() == [fastest]
    assert "0.5 s a task or less, where others take 30 s" in spam["reason"].item()


def test_a_ring_that_outnumbers_the_others_on_its_tasks_is_found():
    answers, truth = labelling_crowd(1, each=3, classes=2, skill=3, spread=0.2)
    ring = copying_ring(answers, truth, np.random.default_rng(0), [25] * 6, pool=25, knows=0)
    assert spam_among(answers, ring).index.tolist() == [f"copier{number}" for number in range(6)]


def test_missing_a_few_rare_exceptions_is_not_spam():
    answers, truth = labelling_crowd(2, classes=2, skill=4, spread=0.1, imbalance=3)
    common, rare = (truth.index[truth == label] for label in "01")
    unlucky = table([*common[:90], *rare[:4]], "unlucky", 0, domain=0)
    assert spam_among(answers, unlucky, table(truth.index, "idle", 0, domain=0)).index.tolist() == ["idle"]
