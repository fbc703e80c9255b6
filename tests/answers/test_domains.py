import sys

import numpy as np
import pandas as pd
import pytest

from trusttrace.analytics.answers import domains
from trusttrace.errors import InputError
from trusttrace.jobs.answers.task_domains import Grouping, domains_of
from trusttrace.models.text_vectors import text_vectors

THINGS = ["red", "small", "old", "distant", "blurred", "second"]
BIRDS, PRICES, SONGS = (
    [template.format(thing) for thing in THINGS]
    for template in (
        "Which bird species is the {} one?",
        "Estimate {} car price in euros",
        "Name {} song composer",
    )
)


def grouped(texts, earlier=None, given=None, gamma=None):
    tasks = pd.DataFrame({"text": texts, "domain": given}, dtype="str")
    return domains_of(tasks, pd.Series(earlier, dtype="str"), Grouping("tfidf", gamma)).tolist()


def test_texts_are_grouped_and_named_with_no_threshold():
    assert grouped([*BIRDS, *PRICES, None]) == ["bird species"] * 6 + ["estimate car price"] * 6 + ["general"]


def test_new_tasks_join_or_found_domains():
    earlier = dict.fromkeys(BIRDS[:5], "birds") | dict.fromkeys(PRICES, "cars")
    assert grouped(BIRDS + PRICES + SONGS, earlier) == ["birds"] * 6 + ["cars"] * 6 + ["song composer"] * 6


def test_found_domains_merge_and_the_users_own_never_do():
    halves = ["one"] * 3 + ["two"] * 2
    assert grouped(BIRDS + PRICES, dict(zip(BIRDS, halves, strict=False)))[:6] == ["one"] * 6
    assert grouped(BIRDS + PRICES, given=halves + [None] * 7)[:5] == halves


def test_gamma_sets_how_fine_the_domains_are():
    assert [len(set(grouped(BIRDS + PRICES, gamma=gamma))) for gamma in (0, 0.8, 1)] == [12, 2, 1]
    with pytest.raises(InputError, match="between 0 and 1"):
        Grouping(gamma=2)


def test_texts_beyond_the_linked_sample_join_the_nearest_domain(monkeypatch):
    monkeypatch.setattr(domains, "MOST_LINKED", 30)
    kind = np.arange(200) % 3
    vectors = np.eye(3)[kind] + np.random.default_rng(0).normal(0, 0.05, (200, 3))
    found = domains.cluster(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.full(200, -1))
    assert pd.factorize(found)[0].tolist() == kind.tolist()


def test_without_the_extra_the_default_is_tfidf(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert (text_vectors(BIRDS) != text_vectors(BIRDS, "tfidf")).nnz == 0
