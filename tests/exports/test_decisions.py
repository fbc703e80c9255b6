"""`export decisions`: what is decided, what is only suggested, and each platform's file."""

import pandas as pd
import pytest

from tests.gating.accounts import set_verdicts
from trusttrace.errors import InputError

WORKERS = ["honest", "confirmed", "suspected", "cleared", "grey", "distrusted", "unknown"]
COLUMNS = {
    "mturk": ["AssignmentId", "WorkerId", "AssignmentStatus", "HITId"],
    "toloka": [f"ASSIGNMENT:{name}" for name in ("assignment_id", "worker_id", "status", "task_id")],
    "prolific": ["Submission id", "Participant id", "Status", "Started at"],
}


def download(platform):
    rows = [[f"a-{worker}", worker, "Submitted", "2024"] for worker in WORKERS]
    rows += [["a-paid", "confirmed", "Approved", "2024"], ["a-late", "confirmed", "Expired", "2024"]]
    rows += [[f"a-{status}", "honest", status, "2024"] for status in ("ACTIVE", "RESERVED")]
    return pd.DataFrame(rows, columns=COLUMNS[platform])


def judged(trust, *platforms):
    """Pending work of one worker of each kind. The model's verdicts are set directly."""
    trust.load([download(platform) for platform in platforms])
    said = {"suspected": "spam", "confirmed": "unknown", "cleared": "unknown"}
    set_verdicts(trust, verdict={id: said.get(id, id) for id in WORKERS})
    trust.label("confirmed", "spam")
    trust.label("cleared", "honest")


def test_only_confirmed_spam_is_rejected_and_only_submitted_work_approved(trust, cli, tmp_path):
    judged(trust, "mturk")
    result = cli("export", "decisions", "--out", "up.csv")
    upload, blocks, suggested = (
        pd.read_csv(tmp_path / f"up{end}.csv") for end in ("", "-blocks", "-suggestions")
    )
    assert upload[["transaction", "decision"]].values.tolist() == [
        ["a-cleared", "approve"],
        ["a-confirmed", "reject"],
        ["a-honest", "approve"],
    ]
    assert blocks["worker"].tolist() == ["confirmed"]
    assert "approves 2 and rejects 1. It leaves out 4" in result.stderr
    assert suggested.groupby("suggestion")["worker"].agg(set).to_dict() == {
        "approve": {"cleared", "honest", "unknown"},
        "review": {"grey", "distrusted"},
        "reject": {"confirmed", "suspected"},
    }

    asked = trust.export_decisions(model_verdicts=True, approve_unflagged=True)
    assert asked.upload.groupby("decision")["worker"].agg(set).to_dict() == {
        "approve": {"cleared", "honest", "unknown"},
        "reject": {"confirmed", "suspected"},
    }
    assert asked.blocks["worker"].tolist() == ["confirmed", "suspected"]


def test_each_platform_gets_its_own_layout(trust, cli):
    judged(trust, "toloka", "prolific")
    undecided = cli("export", "decisions")
    assert undecided.exit_code == 2 and "--platform" in undecided.stderr
    toloka = cli("export", "decisions", "--platform", "Toloka", "--format", "csv", "--message", "Copied")
    assert toloka.stdout.splitlines() == [
        "ASSIGNMENT:assignment_id\tACCEPT:verdict\tACCEPT:comment",
        "a-cleared\t+\t",
        "a-confirmed\t-\tCopied",
        "a-honest\t+\t",
    ]
    assert (
        cli("export", "decisions", "--platform", "prolific", "--out", "-").stdout == "a-cleared\na-honest\n"
    )
    listed = trust.export_decisions("prolific", plain=True).upload
    assert listed["decision"].tolist() == ["approve", "reject", "approve"]
    nobody = trust.export_decisions("toloka", requester="somebody else")
    assert nobody.upload.empty and nobody.blocks.empty


def test_requesters_are_decided_and_blocked_as_workers_are(trust):
    reviews = {"requester": ["shill", "buyer", "new"], "worker": "shop", "status": "pending", "id": [1, 2, 3]}
    trust.load(pd.DataFrame(reviews))
    trust.label("shill", "spam", role="requester")
    trust.label("buyer", "honest", role="requester")
    made = trust.export_decisions(role="requester")
    assert made.upload.set_index("requester")["decision"].to_dict() == {"shill": "reject", "buyer": "approve"}
    assert made.blocks["requester"].tolist() == ["shill"]
    by_worker = trust.export_decisions(approve_unflagged=True)
    assert sorted(by_worker.upload["requester"]) == ["buyer", "new"] and by_worker.blocks.empty


def test_each_submission_is_checked_and_a_person_decides_the_flagged(trust, cli, tmp_path):
    workers = ["w1", "w2", "w3", "w4", "hasty", "inattentive"]
    work = pd.DataFrame(
        {"requester": "r", "worker": workers, "id": workers, "status": "pending", "task": "t"}
    )
    work = work.assign(
        seconds=[60, 70, 80, 90, 5, 75], fruit=["fig#pear", "pear#fig"] * 2 + ["fig", "fig#pear"]
    )
    trust.load(work.assign(catch=["blue"] * 5 + ["red"]), answers="fruit", checks="catch=blue")
    assert trust.export_decisions().upload.empty
    cli("export", "decisions", "--approve-unflagged", "--out", "up.csv")
    assert sorted(pd.read_csv(tmp_path / "up.csv")["worker"]) == workers[:4]
    suggested = pd.read_csv(tmp_path / "up-suggestions.csv", index_col="worker").loc[workers]
    assert suggested["suggestion"].tolist() == ["approve"] * 4 + ["review"] * 2
    assert suggested["known_right"].tolist() == [1] * 5 + [0]
    assert suggested["agreement"]["w1"] == suggested["agreement"]["w2"] > suggested["agreement"]["hasty"]
    assert "Took 5 s" in suggested["flags"]["hasty"]

    suggested.assign(review=[None] * 5 + ["Reject"]).to_csv("up-suggestions.csv")
    with pytest.raises(InputError, match="holds a person's reviews"):
        trust.export_decisions(out="up.csv")
    trust.label("w1", "spam")  # after its work was first approved
    trust.export_decisions(approve_unflagged=True, reviewed="up-suggestions.csv", out="up.csv")
    decided = pd.read_csv("up.csv", index_col="worker")["decision"].to_dict()
    assert decided == {**dict.fromkeys(workers[1:4], "approve"), "w1": "reject", "inattentive": "reject"}
    assert pd.read_csv("up-blocks.csv")["worker"].tolist() == ["w1"]
    with pytest.raises(InputError, match="'maybe' is neither approve nor reject"):
        trust.export_decisions(reviewed=pd.DataFrame({"transaction": ["w1"], "decision": ["maybe"]}))


def test_work_that_was_stored_as_pending_while_under_way_is_not_approved(trust):
    study = pd.DataFrame(
        {"Submission id": ["s1", "s2"], "Participant id": ["a", "b"], "Time taken": [60, None]}
    )
    study = study.assign(**{"Started at": "2024-03-04T10:00:00Z"})
    trust.load(study)
    assert trust.export_decisions(approve_unflagged=True).upload["submission_id"].tolist() == ["s1"]
    trust.load(study.assign(Status=["AWAITING REVIEW", "ACTIVE"]))
    assert trust.export_decisions().suggestions["transaction"].tolist() == ["s1"]
