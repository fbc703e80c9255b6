"""Verdicts against the truth, beside the approval rate and the published methods.

`judged` is a verdict table of either role, with the `truth` and the columns of `baselines`.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from trusttrace.analytics.baselines.fraudar import fraudar
from trusttrace.analytics.baselines.rev2 import rev2
from trusttrace.analytics.baselines.sybilrank import sybilrank
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.network.bipartite import Network
from trusttrace.analytics.trust.trust_score import ScoreCheck
from trusttrace.analytics.trust.wtv import admitted, verified_or_anchors, worker_trust_vectors
from trusttrace.models.training.measures import at_best_cut, measure
from trusttrace.options import Role

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
RANKED = ("SybilRank", "Fraudar", "REV2")
COLUMNS = [
    "verdict",
    "threshold",
    "precision",
    "recall",
    "f",
    "actual",
    "called",
    "auc",
    "average_precision",
    "log_loss",
]


def baselines(network: Network, verified: np.ndarray, role: Role) -> pd.DataFrame:
    """Each RANKED method's suspicion by id, and for workers whom CrowdDefense refuses."""
    edges = LocalEdges(network)
    seeds, (goodness, fairness) = verified_or_anchors(edges, verified), rev2(network)
    columns = {
        "SybilRank": sybilrank(network, seeds)[role],
        "Fraudar": fraudar(network)[role],
        "REV2": -(goodness if role == "worker" else fairness),
    }
    if role == "worker":
        columns["CrowdDefense"] = ~admitted(worker_trust_vectors(edges, seeds)) & (edges.sum("worker") > 0)
    return pd.DataFrame(columns, edges.ids(role))


def rankings(judged: pd.DataFrame, role: Role) -> dict[str, pd.Series]:
    """Higher is more suspect. A bad worker is often rejected, and a shill approves everyone."""
    rate = judged["approval_rate"]
    return {
        "spam probability": judged["spam_probability"],
        "trust score": -judged["trust_score"],
        "approval rate": -rate.fillna(1) if role == "worker" else rate.fillna(0),
        **{name: judged[name] for name in RANKED},
    }


def scorecard(judged: pd.DataFrame, role: Role, threshold: float, check: ScoreCheck | None) -> pd.DataFrame:
    truth, verdict, ranked = judged["truth"], judged["verdict"], rankings(judged, role)
    spam, rows = truth == "spam", []

    def add(
        method: str, verdicts: str, actual: Any, called: Any, at: float = np.nan, ranking: str = ""
    ) -> None:
        row = {"method": method, "verdict": verdicts, "threshold": at, **measure(actual, called)._asdict()}
        if ranking:
            row["auc"] = roc_auc_score(spam, ranked[ranking])
            row["average_precision"] = average_precision_score(spam, ranked[ranking])
        rows.append(row)

    def add_ours(name: str, verdicts: list[str], ranking: str = "") -> None:
        add("trusttrace", name, truth.isin(verdicts), verdict.isin(verdicts), threshold, ranking)

    add_ours("spam", ["spam"], "spam probability")
    add_ours("grey", ["grey"])
    add_ours("honest", ["honest", "distrusted"])
    # By spam people often mean any bad account. We call a bad worker with no ring behind it distrusted.
    also = "distrusted" if role == "worker" else "grey"
    add_ours(f"spam or {also}", ["spam", also], "trust score")
    cut, _ = at_best_cut(spam, rate := ranked["approval rate"])
    add("approval rate", "spam", spam, rate >= cut, abs(cut), "approval rate")
    if role == "worker":
        add("CrowdDefense", "spam", spam, judged["CrowdDefense"])
    for name in RANKED:
        add(name, "spam", spam, ranked[name] >= at_best_cut(spam, ranked[name])[0], ranking=name)
    for at in THRESHOLDS:
        add("by threshold", "spam", spam, judged["spam_probability"] >= at, at)
    if check:
        hidden = {
            "verdict": "next decision",
            "actual": check.hidden_decisions,
            "called": check.hidden_decisions,
        }
        rows += [
            {"method": "trust score", **hidden, "auc": check.score_auc, "log_loss": check.score_log_loss},
            {
                "method": "shrunk approval rate",
                **hidden,
                "auc": check.rate_auc,
                "log_loss": check.rate_log_loss,
            },
        ]
    return pd.DataFrame(rows).set_index("method").reindex(columns=COLUMNS).round(4)
