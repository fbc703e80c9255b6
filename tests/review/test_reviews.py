import pytest

import trusttrace
from tests.support import table, work
from trusttrace import InputError
from trusttrace.jobs.screening import run


def spam(trust):
    return set(trust.query("MATCH (w:Worker:Spam) RETURN w.id AS id")["id"])


def verified(trust):
    return set(trust.query("MATCH (r:Requester) WHERE r.verified RETURN r.id AS id")["id"])


def test_a_label_counts_at_once_survives_runs_and_can_be_reversed(trust):
    own = trust.screen(work()).loc["w1", "verdict"]
    assert trust.label("w1", "Spam", note="seen", reviewer="kim")["verdict"].tolist() == ["spam"]
    assert trust.screen().loc["w1", "verdict"] == "spam"
    assert "w1" in spam(trust)
    review = trust.reviews("w1").index[0]
    # The label made its approvers suspect, and that must not come back to it as the model's verdict.
    assert trust.reverse(review).loc["w1", "verdict"] not in ("spam", "grey")
    assert "w1" not in spam(trust)
    assert trust.history("w1")["to"].tolist() == [own, "spam", "reversed"]
    assert trust.screen().loc["w1", "verdict"] == own
    with pytest.raises(InputError, match="reversed already"):
        trust.reverse(review)


def test_a_label_given_while_a_run_is_under_way_stands(trust, monkeypatch):
    trust.load(work())
    publish = run.rings.publish

    def label_then_publish(*arguments):
        with trusttrace.open() as analyst:
            analyst.label("w1", "spam")
        publish(*arguments)

    monkeypatch.setattr(run.rings, "publish", label_then_publish)
    assert trust.screen().loc["w1", "verdict"] == "spam"
    assert trust.score("w1")["transactions"].iloc[0] > 0
    assert "w1" in spam(trust)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("w1 spam\nnobody spam", "'nobody'"),
        ("w1 spam\nw1 honest", "contradicts"),
        ("w1 spam\nw2 evil", "'evil'"),
    ],
)
def test_bad_labels_store_nothing(trust, rows, cause):
    trust.load(work(100))
    with pytest.raises(InputError, match=cause):
        trust.label(table(f"worker identity\n{rows}"))
    assert trust.reviews().empty


def test_a_labels_file_counts_once(trust):
    trust.load(work(100))
    for _ in range(2):
        trust.label(table("worker identity\nw1 spam\nw2 Honest"))
    assert len(trust.reviews()) == 2
    assert spam(trust) == {"w1"}


def test_an_old_labels_file_never_overrides_a_later_decision(trust, tmp_path, cli):
    def labels():
        return trust.score("w1", "w2", "w3")["verdict"].tolist()

    trust.load(work(100))
    file, copy = tmp_path / "labels.csv", tmp_path / "copy.csv"
    file.write_text("worker,identity\nw1,spam\nw2,spam\n")
    trust.label(file)
    trust.label("w1", "honest")
    trust.reverse(trust.reviews("w2").index[0])
    for grown in (file, copy):
        grown.write_text("worker,identity\nw1,spam\nw2,spam\nw3,spam\n")
        assert "keep the later decision on them: 'w1', 'w2'" in cli("label", grown).stderr
        assert labels() == ["honest", "unknown", "spam"]

    for word in ("honest", "spam"):  # a file may change its own mind, and change it back
        file.write_text(f"worker,identity\nw3,{word}\n")
        assert trust.label(file)["verdict"].tolist() == [word]
    assert cli("label", copy, "--force").exit_code == 0
    assert labels() == ["spam"] * 3


def test_decisions_do_not_stack(trust):
    def state():
        return "r1" in verified(trust), trust.score("r1", role="requester")["verdict"].item()

    def reverse():
        reviews = trust.reviews("r1", "requester").query("not reversed and decision != 'reversed'")
        trust.reverse(reviews.index[0])

    trust.load(work(100))
    for decision in ("spam", "spam", "verified", "verified"):
        trust.label("r1", decision, role="requester")
    assert state() == (True, "unknown")
    reverse()
    assert state() == (False, "spam")
    reverse()
    assert state() == (False, "unknown")


def test_the_verified_list_is_stored_and_a_person_outranks_it(trust):
    trust.screen(work(), verified=["r1", "r2"])
    trust.screen()
    assert trust.runs()["anchors"].iloc[0][:2] == ["r1", "r2"]
    trust.label("r2", "unverified", role="requester")
    trust.label("r5", "verified", role="requester")
    trust.screen(verified=["r2", "r3"])
    assert verified(trust) == {"r3", "r5"}
    with pytest.raises(InputError, match="names no requester"):
        trust.screen(work(seed=1), verified=["nobody"])
    assert len(trust.loads()) == 1
