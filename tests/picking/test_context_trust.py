import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trusttrace.analytics.selection.context_trust import PRIOR_REJECTIONS, trust_at_distance
from trusttrace.analytics.selection.record_notes import cheap_record, unrelated_record
from trusttrace.analytics.selection.task_distance import one_spelling, reward_distances, type_distances

distances, counts = st.integers(0, 3), st.integers(0, 300)
records = st.lists(st.tuples(distances, counts, counts), max_size=5)


def trust(*record):
    """Each part of a record is (distance, approved, rejected)."""
    distance = np.array([d for d, _, _ in record], int).repeat(2)
    weight = np.array([count for _, *both in record for count in both], float)
    return trust_at_distance(0 * distance, 1, distance, np.tile([1.0, 0.0], len(record)), weight)[0]


@given(records)
def test_trust_lies_between_0_and_1_and_matches_a_plain_version(record):
    earned = evidence = 0
    for distance in range(4):
        approved, rejected = (sum(part[i] for part in record if part[0] == distance) for i in (1, 2))
        if decided := approved + rejected:
            evidence += (root := (1 + decided) ** (1 / (1 + distance)) - 1)
            earned += root * approved / decided
    assert 0 <= trust(*record) < 1
    assert trust(*record) == pytest.approx(earned / (evidence + PRIOR_REJECTIONS), abs=1e-6)


@given(st.integers(0, 2), st.integers(1, 300), counts)
def test_nearer_records_count_more(distance, approved, rejected):
    assert trust((distance, approved, rejected)) > trust((distance + 1, approved, rejected))
    assert trust((distance, approved, 0), (distance + 1, 0, approved)) > trust(
        (distance, 0, approved), (distance + 1, approved, 0)
    )


@given(distances, st.integers(1, 30), st.integers(0, 30), st.integers(2, 10))
def test_a_longer_record_at_the_same_rate_counts_more_with_diminishing_returns(
    distance, approved, rejected, times
):
    less, some, more = (trust((distance, n * approved, n * rejected)) for n in (times - 1, times, times + 1))
    assert 0 < more - some < some - less
    assert trust((distance, 80, 20)) > trust((distance, 8, 2))


@given(records, distances)
def test_an_approval_never_hurts_and_a_rejection_never_helps(record, distance):
    assert trust(*record, (distance, 1, 0)) >= trust(*record)
    assert trust(*record, (distance, 0, 1)) < trust(*record, (distance, 1, 0))
    assert trust((distance, 5, 1)) < trust((distance, 5, 0))


def test_bulk_does_not_make_up_for_distance():
    assert trust((3, 10_000, 0)) < trust((0, 10, 0))


@pytest.mark.parametrize(
    ("stored", "coming", "distance"),
    [
        ("Semantic, Cognition, Units", "semantic/cognition/units", 0),
        ("3-1-1", "semantic/cognition/units", 0),
        ("audio/divergent production/system", "audio/divergent/units", 1),
        ("1,2,3", "3,2,1", 2),
        ("Image_Labeling", " image labeling", 0),
        ("english audio transcription", "french audio transcription", 1),
        ("image labeling", "image search", 2),
        ("survey", "translation", 3),
        ("C++", "C#", 3),
        ("翻訳", "翻訳", 0),
        ("★", "☆", 3),
    ],
)
def test_distance_between_types(stored, coming, distance):
    assert type_distances([stored], coming).tolist() == [distance]


def test_spellings_of_one_type_are_joined():
    joined = one_spelling(pd.Categorical(["Survey", None, "survey ", "3,1,1", "semantic/cognition/units"]))
    assert joined.codes.tolist() == [1, -1, 1, 0, 0]


def test_rewards_are_compared_by_the_nearest_decade():
    rewards = np.array([1, 1.1, 0.5, 0.1, 10, 0.01, 1e-9, 0, np.nan])
    assert reward_distances(rewards, 1).tolist() == [0, 0, 0, 1, 1, 2, 3, 3, 3]


def test_a_record_built_elsewhere_gets_a_sentence():
    outcome = np.array([1.0] * 21 + [0.0] * 3)
    rewards, types = np.array([0.01] * 20 + [2] * 4), pd.Categorical(["survey"] * 20 + ["audio"] * 4)
    assert cheap_record(outcome, rewards, 1, coming=False) == (
        "20 of its 21 approvals came from cheap tasks, paying 0.01 or less against the usual 1; "
        "on better-paid ones, 1 of 4 were approved."
    )
    assert "unrelated to 'audio'; on related ones, 1 of 4" in unrelated_record(outcome, types, "audio")
    assert "like 'survey'" in unrelated_record(outcome, types, None)
    assert cheap_record(outcome, rewards, 0.02, coming=True) is None
    assert unrelated_record(outcome, types, "survey") is None
    assert unrelated_record(np.ones(24), types, None) is None
