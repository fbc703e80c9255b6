"""Verdicts against the truth, beside the approval rate and CrowdDefense.

`judged` is a verdict table with two more columns: `truth`, and `refused` by CrowdDefense.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_auc_score

from trusttrace.errors import InputError
from trusttrace.models.training.measures import at_best_cut, measure
from trusttrace.workspace import replacing

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def _rankings(judged: pd.DataFrame) -> dict[str, pd.Series]:
    """Higher is more suspect."""
    return {
        "spam probability": judged["spam_probability"],
        "trust score": -judged["trust_score"],
        "approval rate": -judged["approval_rate"].fillna(1),
    }


def scorecard(judged: pd.DataFrame, threshold: float) -> pd.DataFrame:
    truth, verdict = judged["truth"], judged["verdict"]
    spam, cleared = truth == "spam", ["honest", "distrusted"]
    auc = {name: roc_auc_score(spam, ranking) for name, ranking in _rankings(judged).items()}
    cut, by_rate = at_best_cut(spam, _rankings(judged)["approval rate"])
    bad = ["spam", "distrusted"]
    rows = [
        ("trusttrace", "spam", threshold, measure(spam, verdict == "spam"), auc["spam probability"]),
        ("trusttrace", "grey", threshold, measure(truth == "grey", verdict == "grey"), np.nan),
        ("trusttrace", "honest", threshold, measure(truth.isin(cleared), verdict.isin(cleared)), np.nan),
    ]
    # People often mean any bad worker by spam, and we call those with no ring behind them distrusted.
    rows.append(
        (
            "trusttrace",
            "spam or distrusted",
            threshold,
            measure(truth.isin(bad), verdict.isin(bad)),
            auc["trust score"],
        )
    )
    rows.append(("approval rate", "spam", -cut, by_rate, auc["approval rate"]))
    rows.append(("CrowdDefense", "spam", np.nan, measure(spam, judged["refused"]), np.nan))
    rows += [
        ("by threshold", "spam", t, measure(spam, judged["spam_probability"] >= t), np.nan)
        for t in THRESHOLDS
    ]
    records = [
        {"method": method, "verdict": called, "threshold": at, **measures._asdict(), "auc": area}
        for method, called, at, measures, area in rows
    ]
    return pd.DataFrame(records).set_index("method").round(4)


def plot_curves(judged: pd.DataFrame, path: Path) -> None:
    """Precision against recall for spam."""
    if (kind := path.suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise InputError(f"The plot's name must end in .png, .svg or .pdf, and {path} does not.")
    spam, figure = judged["truth"] == "spam", Figure(figsize=(6.4, 4.4), layout="constrained")
    axes = figure.subplots()
    for name, ranking in _rankings(judged).items():
        precision, recall, _ = precision_recall_curve(spam, ranking)
        axes.plot(recall, precision, drawstyle="steps-post", label=name)
    for name, called, marker in (
        ("spam verdict", judged["verdict"] == "spam", "ko"),
        ("CrowdDefense", judged["refused"], "kx"),
    ):
        point = measure(spam, called)
        axes.plot(point.recall, point.precision, marker, label=name)
    title = f"Finding {spam.sum():,} spam workers among {len(spam):,}"
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02), title=title)
    axes.legend()
    with replacing(path) as scratch:
        figure.savefig(scratch, format=kind, dpi=120)
