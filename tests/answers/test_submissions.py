import numpy as np
import pandas as pd
import pytest

from benchmarks.answers.crowds import copying_ring, labelling_crowd, table
from trusttrace.analytics.answers.submissions import check_submissions


def checked(answers, seconds=60.0):
    """Unless the answers name their submissions, each worker makes one."""
    answers = answers.reset_index(drop=True)
    answers = answers if "transaction" in answers else answers.assign(transaction=answers["worker"])
    work = answers[["transaction", "worker"]].drop_duplicates().rename(columns={"transaction": "key"})
    return check_submissions(work.assign(batch="b", seconds=seconds), answers)


def survey(people=30, **questions):
    """Each question is a task, with opinions unless its answers are given."""
    rng = np.random.default_rng(0)
    questions = {f"q{n}": rng.integers(1, 6, people) for n in range(12)} | questions
    workers = [f"p{n}" for n in range(people)]
    return pd.concat(table(name, workers, given, question=name) for name, given in questions.items())


def test_a_contrary_worker_is_flagged_and_honest_ones_are_not():
    answers, truth = labelling_crowd(0, tasks=40, workers=12, each=12, skill=3, spread=0.1, leaning=0.1)
    wrong = (answers["task_id"].map(truth).astype(int) + 1) % 4
    answers["value"] = answers["value"].mask(answers["worker"] == "w0", wrong.astype("str"))
    found = checked(answers)
    assert found["flag"].dropna().index.tolist() == ["w0"]
    assert found["agreement"]["w0"] < 0.1 < 0.6 < found["agreement"].drop("w0").min()
    assert (found["compared"] == 40).all()

    one_each = checked(answers.assign(transaction=answers["worker"] + "/" + answers["task_id"]))
    flagged = one_each["flag"].dropna()
    assert flagged.index.str.startswith("w0/").all() and len(flagged) >= 36


def test_opinions_flag_nobody_and_consent_lifts_no_agreement():
    found, with_consent = checked(survey()), checked(survey(consent="yes"))
    assert found["flag"].isna().all() and with_consent["flag"].isna().all()
    assert (with_consent["compared"] == 12).all() and (with_consent["answers"] == 13).all()


@pytest.mark.parametrize(
    ("right", "wrong"), [("blue", "red"), ("42", "41"), ("42", "no idea"), ("37.5", "1000")]
)
def test_a_failed_attention_check_is_flagged_however_many_fail_it(right, wrong):
    answers = survey(check=[wrong] * 8 + [right] * 22)
    found = checked(answers.assign(known=answers["task_id"].map({"check": right})))
    assert found["flag"].dropna().to_dict() == {f"p{n}": "Got 0 of 1 known answers right." for n in range(8)}
    assert found["known_right"].tolist() == [0] * 8 + [1] * 22


def test_a_known_quantity_may_be_missed_by_the_usual_error():
    answers = survey(weight=[900, *np.linspace(95.5, 104.5, 29)])
    found = checked(answers.assign(known=answers["task_id"].map({"weight": "100"})))
    assert found["flag"].dropna().index.tolist() == ["p0"]


def test_a_copier_is_flagged_with_its_reason():
    answers, truth = labelling_crowd(0, tasks=200, workers=12, spread=0.2, skill=2.5, skew=0.3)
    ring = copying_ring(answers, truth, np.random.default_rng(0), [60] * 3, pool=70)
    assert "copying ring of 3" in checked(pd.concat([answers, ring]))["flag"]["copier0"]


def test_speed_is_held_against_the_batch_and_the_median_worker():
    workers = ["quick"] * 9 + [*"abcd"] + [*"abcd", "unclocked"]
    seconds = [10] * 9 + [100] * 4 + [10] * 4 + [0]
    work = pd.DataFrame({"worker": workers, "seconds": seconds, "batch": ["long"] * 13 + ["short"] * 5})
    found = check_submissions(work.assign(key=work.index.astype("str")), pd.DataFrame())
    assert found["flag"].notna().tolist() == [True] * 9 + [False] * 9
    assert found["usual_seconds"]["0"] == 100 and np.isnan(found["seconds"]["17"])


def test_a_submission_without_its_answers_is_flagged():
    answers = survey().assign(transaction=lambda rows: rows["worker"])
    work = pd.DataFrame({"key": [f"p{n}" for n in range(31)], "batch": None, "seconds": np.nan})
    found = check_submissions(work.assign(worker=work["key"]), answers)
    assert found["flag"].dropna().to_dict() == {"p30": "Has 0 answers, where the usual is 12."}


@pytest.mark.parametrize("value", ["x", "12.5", " "])
def test_the_smallest_inputs(value):
    assert checked(table(["t"], ["w"], [value]))["flag"].isna().all()
    no_work = pd.DataFrame(columns=["key", "worker", "batch", "seconds"])
    assert check_submissions(no_work, pd.DataFrame()).empty
