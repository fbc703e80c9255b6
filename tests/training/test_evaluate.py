import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from tests.training.toy import edges_of, toy_work
from trusttrace.analytics.baselines.fraudar import fraudar


def test_either_roles_labels_are_measured_beside_the_published_methods(trust):
    trust.screen(work := toy_work(), scale="0:1")
    network = edges_of(work).around(workers=range(work["worker"].nunique()))
    for role, ids, mark in (("worker", network.workers, "x"), ("requester", network.requesters, "s")):
        spam = ids.str.startswith(mark)
        table = trust.evaluate(
            pd.DataFrame({role: ids, "identity": pd.Series(spam).map({True: "spam", False: "honest"})})
        )
        ours = trust.verdicts(role=role).loc[ids, "spam_probability"]
        for row, ranking in (
            (table.loc["trusttrace"].iloc[0], ours),
            (table.loc["Fraudar"], fraudar(network)[role]),
        ):
            assert row["actual"] == spam.sum()
            assert row["auc"] == pytest.approx(roc_auc_score(spam, ranking), abs=1e-4)
            assert row["average_precision"] == pytest.approx(average_precision_score(spam, ranking), abs=1e-4)
        assert table.loc["SybilRank", "auc"] > 0.9
        assert table.loc["REV2", ["auc", "f"]].notna().all()
        assert ("CrowdDefense" in table.index) == (role == "worker")
    assert 0 < table.loc["trust score", "log_loss"] < 0.69


def test_requesters_can_be_measured_on_planted_rings(trust, monkeypatch):
    monkeypatch.setattr("trusttrace.jobs.training.evaluate.MOST_COPIES", 1)
    trust.load(toy_work().query("worker < 'x'"), scale="0:1")
    ours = trust.evaluate(planted=True, role="requester").loc["trusttrace"].set_index("verdict")
    assert 0 < ours.loc["spam", "actual"] < ours.loc["honest", "actual"] <= 80
