"""The evidence and learning commands, against a real Neo4j."""

import json

import pandas as pd
import pytest

from tests.detection.worlds import market, named, plain, ring, rows
from trusttrace.errors import InputError
from trusttrace.models.training import tuning

SMALL = {"requesters": 100, "workers": 200, "count": 1800}


@pytest.fixture
def attacked(trust):
    trust.screen(plain(market(**SMALL), ring("a"), ring("b", seed=1, workers=12)))
    return trust


def labels(spam, honest):
    identity = ["spam"] * len(spam) + ["honest"] * len(honest)
    return pd.DataFrame({"worker": [*spam, *honest], "identity": identity})


def test_rings_explain_and_related_tell_one_story(attacked, cli):
    larger, smaller = json.loads(cli("rings", "--format", "json").stdout)
    assert (larger["workers"], larger["shills"], larger["approvals"], larger["pay"]) == (20, 15, 180, 90)
    assert set(smaller["worker_ids"]) == set(named("b-w", 12))

    evidence = attacked.explain("a-w0").set_index("evidence")
    assert evidence.loc["verdict", "subject"] == "spam"
    assert evidence.loc["approval rate", "value"].tolist() == [0.9, 0]
    assert evidence.loc[["ring"], "subject"].iloc[0] == larger["ring"]
    assert evidence.loc["approver", "value"].tolist() == [0] * 9
    assert evidence.loc["path", "detail"].startswith("No path")
    assert evidence.loc[["input"], "value"].max() > 0

    paths = attacked.explain("w1").query("evidence == 'path'")
    assert paths["detail"].str.endswith(" - w1").all()
    assert paths["value"].is_monotonic_decreasing
    assert attacked.explain("a-s0", role="requester")["subject"].iloc[0] == "spam"

    leads = attacked.related("a-w0", top=34)
    assert set(leads.index) == {*named("a-w", 20), *named("a-s", 15)} - {"a-w0"}

    for command in (["explain", "a-w0"], ["related", "a-w0"], ["rings"], ["rings", larger["ring"]]):
        assert "a-s" in cli(*command).stdout
    for command in ("explain", "related", "rings"):
        result = cli(command, "nobody")
        assert result.exit_code == 2
        assert "'nobody'" in result.stderr or "worker nobody" in result.stderr


def test_evaluate_on_labels_and_on_planted_rings(attacked, tmp_path, monkeypatch):
    before = attacked.verdicts()
    # Of the twenty labelled spam, the five honest workers are missed.
    table = attacked.evaluate(labels([*named("a-w", 15), "w1", "w2", "w3", "w4", "w5"], ["w6", "w7", "b-w0"]))
    ours = table.query("method == 'trusttrace' and verdict == 'spam'").iloc[0]
    assert (ours["precision"], ours["recall"]) == (15 / 16, 15 / 20)
    assert {"approval rate", "CrowdDefense", "by threshold"} <= set(table.index)

    monkeypatch.setattr("trusttrace.jobs.training.evaluate.MOST_COPIES", 3)
    planted = attacked.evaluate(plot=tmp_path / "plot.png").query("verdict == 'spam'")
    assert planted.loc["trusttrace", "precision"] > 0.95
    assert planted.loc["trusttrace", "auc"] > planted.loc["approval rate", "auc"] + 0.2
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    pd.testing.assert_frame_equal(attacked.verdicts(), before)

    with pytest.raises(InputError, match="no worker"):
        attacked.evaluate(labels(["nobody"], ["w1"]))
    with pytest.raises(InputError, match="one class"):
        attacked.evaluate(labels(["a-w0"], []))


def test_bad_labels_leave_the_model_alone(attacked, cli):
    for spam, honest, message in (
        (named("a-w", 20), [], "all of one class"),
        ([], named("w", 3), "too few labels"),
        ([], named("w", 30), "two rings or more"),
    ):
        attacked.label(labels(spam, honest))
        result = cli("train")
        assert result.exit_code == 2
        assert message in result.stderr
    assert not list(attacked.context.workspace.models.glob("*"))


def test_training_learns_what_people_call_spam_and_is_kept_only_if_better(trust, monkeypatch):
    monkeypatch.setattr(tuning, "REHEARSED_WORLDS", 4)
    # Junk that every requester rejects is no collusion, so the shipped model calls it only distrusted.
    junk = named("junk", 45)
    rejections = [rows(named("r", 100)[n : n + 7], [worker], 0.0) for n, worker in enumerate(junk)]
    approvals = [rows([f"r{n + 50}"], [worker]) for n, worker in enumerate(junk) for _ in range(2)]
    before = trust.screen(plain(market(**SMALL), *rejections, *approvals))
    assert "spam" not in set(before["verdict"])
    trust.label(labels(junk[:30], before.index[before["verdict"] == "honest"][:60]))

    assert trust.train()["in_use"].to_dict() == {"current": False, "candidate": True}
    model = (path := trust.context.workspace.models / "trained.safetensors").read_bytes()
    assert (trust.screen().loc[junk[30:], "verdict"] == "spam").mean() > 0.8
    assert trust.train()["in_use"].to_dict() == {"current": True, "candidate": False}
    assert path.read_bytes() == model


def test_crowddefense_refuses_rings_and_many_honest_workers(attacked):
    admitted = attacked.export_wtv()["admitted"]
    changes = attacked.screen(method="crowddefense", dry_run=True).query("role == 'worker'")
    newly = changes[changes["to"] == "spam"]
    assert not admitted[named("a-w", 20)].any()
    assert len(newly) > 50
    assert newly["reason"].str.startswith("Not admitted by CrowdDefense").all()
