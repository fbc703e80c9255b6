"""A question of free text changes no evidence, and real labels aren't taken for it."""

import numpy as np
import pandas as pd
import pytest

import trusttrace
from benchmarks.answers.crowds import careless_workers, copying_ring, labelling_crowd, ticking_crowd
from trusttrace.analytics.answers.encoding.encoded import encode
from trusttrace.analytics.answers.spam.findings import find_answer_spam
from trusttrace.analytics.answers.submissions import check_submissions

WORDS = "clear vague long short wrong polite first second cites misses code step tone point".split()  # noqa: SIM905
STOCK = ["good", "n/a", "none", "ok", "Good"]


@pytest.fixture(scope="module")
def labels():
    rng = np.random.default_rng(0)
    crowd, truth = labelling_crowd(0, tasks=300, workers=30, classes=2, spread=0.2, skill=2.5)
    rows = pd.concat(
        [
            crowd,
            careless_workers(crowd, rng, "constant", [100]),
            copying_ring(crowd, truth, rng, [80] * 3, 100),
        ]
    )
    rows = rows.assign(task=rows["task_id"], question="pick", known=rows["task_id"].map(truth[:30]))
    return rows.drop(columns="domain").reset_index(drop=True)


def sentences(rows, rng, words=WORDS, between=" ", length=9):
    return pd.Series([between.join(rng.choice(words, length)) for _ in rows.index], rows.index)


def with_stock(share):
    return lambda rows, rng: sentences(rows, rng).mask(
        rng.random(len(rows)) < share, rng.choice(STOCK, len(rows))
    )


def pasted(rows, rng):
    """A third of the workers paste what a model wrote for the task."""
    pastes = rows["worker"].str.fullmatch("w.?[0-3]")
    return sentences(rows, rng).mask(pastes, "As a model, I find prompt " + rows["task"] + " nuanced.")


COMMENTS = {
    "sentences": sentences,
    "two words": lambda rows, rng: sentences(rows, rng, [a + b for a in WORDS for b in "sxyz"], length=2),
    "with commas and lines": lambda rows, rng: sentences(rows, rng) + ", so,\n" + sentences(rows, rng),
    "no spaces": lambda rows, rng: sentences(rows, rng, list("回答更好清楚错误简短详细"), "", 6),
    "half stock phrases": with_stock(0.5),
    "mostly stock phrases": with_stock(0.8),
    "a phrase for each worker": lambda rows, rng: "Looks fine to " + rows["worker"],
    "restates the label": lambda rows, rng: sentences(rows, rng).mask(
        rows.index % 2 > 0, rows["value"] + " wins"
    ),
    "pasted": pasted,
    "optional": lambda rows, rng: sentences(rows, rng).where(rng.random(len(rows)) < 0.1),
}
ALL_STOCK = {"nearly all stock": with_stock(0.97), "all stock": with_stock(1), "all n/a": lambda *_: "n/a"}


def commented(labels, write):
    comments = labels.assign(task_id=labels["task"] + "|why", question="why")
    comments["value"] = write(labels, np.random.default_rng(1))
    return pd.concat([labels, comments.dropna(subset="value")], ignore_index=True)


def free_questions(answers):
    encoded = encode(answers)
    return set(encoded.tasks["question"][encoded.free])


@pytest.mark.parametrize("kind", COMMENTS | ALL_STOCK)
def test_comments_change_no_evidence(labels, kind, tmp_path):
    both = commented(labels, (COMMENTS | ALL_STOCK)[kind])
    assert free_questions(both) == ({"why"} if kind in COMMENTS else set())

    alone, found = (find_answer_spam(each).drop(columns="answers") for each in (labels, both))
    assert alone["reason"]["constant0"].startswith("Always gives") and alone["ring"].count() == 3
    pd.testing.assert_frame_equal(found, alone)

    work = labels[["worker"]].drop_duplicates().assign(key=lambda rows: rows["worker"], batch="b", seconds=60)
    checks = [check_submissions(work, each.assign(transaction=each["worker"])) for each in (labels, both)]
    pd.testing.assert_frame_equal(
        *(each[["compared", "agreement", "known", "known_right"]] for each in checks)
    )

    with trusttrace.open(tmp_path) as trust:
        given = [each.drop(columns="task_id").rename(columns={"value": "answer"}) for each in (labels, both)]
        workers = [trust.truth(each, show="workers", missing="") for each in given]
    pd.testing.assert_frame_equal(*workers, atol=0.01)


def named(crowd, names):
    return crowd.assign(value=[names[int(code)] for code in crowd["value"]])


def noisy(right, wrong, tasks=200, each=3):
    """A share of the answers are the task's own words, and `wrong` gives the others."""
    rng, rows = np.random.default_rng(0), labelling_crowd(0, tasks=tasks, each=each)[0]
    return rows.assign(
        value=("words of " + rows["task_id"]).where(rng.random(len(rows)) < right, wrong(rows, rng))
    )


def unsorted_sets():
    rng, rows = np.random.default_rng(0), labelling_crowd(0, tasks=100)[0]
    return rows.assign(value=[", ".join(rng.permutation(WORDS)[:4]) for _ in rows.index])


def with_write_ins():
    rows = named(labelling_crowd(0)[0], WORDS)
    return rows.assign(
        value=rows["value"].mask(rows.index % 7 == 0, sentences(rows, np.random.default_rng(0)))
    )


LABELS = {
    "long options": lambda: named(
        labelling_crowd(0)[0], [f"The reply is {word}, all in all." for word in WORDS]
    ),
    "opinions": lambda: named(labelling_crowd(0, skill=0, hardness=0)[0], WORDS),
    "hundreds of classes": lambda: noisy(
        0.3, lambda rows, rng: [f"bird {n}" for n in rng.integers(900, size=600)]
    ),
    "transcriptions": lambda: noisy(0.4, sentences),
    "transcriptions by one worker each": lambda: noisy(1, sentences, each=1),
    "one question of a quiz": lambda: noisy(0.7, sentences, tasks=1, each=60),
    "sets": lambda: ticking_crowd(0, options=30, misses=0.5, extras=0.1)[0],
    "sets as they were typed": unsorted_sets,
    "write-ins": with_write_ins,
}


@pytest.mark.parametrize("kind", LABELS)
def test_labels_stay_labels(labels, kind):
    rows = LABELS[kind]()
    rows = rows.assign(task_id="other " + rows["task_id"], question="other")
    encoded = encode(pd.concat([labels, rows], ignore_index=True))
    assert not encoded.free.any()
    assert encoded.telling.all() or kind in ("opinions", "sets as they were typed")


def test_a_surveys_one_comment_is_free_text(labels):
    rows = labels.drop_duplicates("worker").assign(task="survey")
    assert free_questions(commented(rows, with_stock(0.5))) == {"why"}


def test_haste_still_shows_in_free_text(labels):
    rows = commented(labels, sentences).query("question == 'why'")
    found = find_answer_spam(rows.assign(seconds=np.where(rows["worker"] == "constant0", 0.5, 60)))
    assert found.index[found["judged"]].tolist() == found.index[found["spam"]].tolist() == ["constant0"]


def wide(labels):
    rows = labels.drop(columns=["task_id", "question"]).rename(columns={"value": "pick"})
    return rows.assign(why=pasted(labels, np.random.default_rng(0)))


def test_truth_says_so_and_can_be_overruled(cli, labels):
    wide(labels).to_csv("answers.csv", index=False)
    command = ["truth", "answers.csv", "--answers", "pick,why", "--out", "truths.csv"]
    assert "300 tasks as free text ('why')" in cli(*command).stderr
    found = pd.read_csv("truths.csv").groupby(["question", "kind"])["truth"].count()
    assert found.to_dict() == {("pick", "categorical"): 300, ("why", "text"): 0}
    assert "free text" in cli(*command, "--method", "majority").stderr
    assert "free text" not in cli(*command, "--kind", "categorical").stderr
    assert pd.read_csv("truths.csv")["truth"].count() == 600


def test_stored_comments_change_no_verdict_suggestion_or_allocation(trust, wipe, labels):
    rows, results = wide(labels).assign(requester="lab", status="pending"), []
    tasks = pd.DataFrame({"task": [f"new{number}" for number in range(20)], "duration": 1})
    workers = rows[["worker"]].drop_duplicates().assign(capacity=3)
    for answers in ("pick", "pick,why"):
        wipe()
        verdicts = trust.screen(rows, answers=answers)[["verdict", "reason"]]
        suggestions = trust.export_decisions().suggestions.drop(columns="answers")
        results.append([verdicts, suggestions, trust.allocate(tasks, workers), trust.truth(show="workers")])
    assert results[0][0]["verdict"]["constant0"] == "spam"
    for alone, found in zip(*results, strict=True):
        pd.testing.assert_frame_equal(found, alone)
