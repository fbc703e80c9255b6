"""The pictures that `train` and `evaluate` save."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve

from trusttrace.models.training.measures import measure
from trusttrace.models.training.scorecard import rankings
from trusttrace.options import Role
from trusttrace.workspace import replacing


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix.lower()[1:], dpi=120)


def learning_figure(curve: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    losses, scores = figure.subplots(1, 2)
    for column, label in (("loss", "trained on"), ("held_out_loss", "held out")):
        losses.plot(curve[column], marker=".", label=label)
    for verdict in ("spam", "grey"):
        scores.plot(curve[f"{verdict}_f"], marker=".", label=verdict)
    losses.set(xlabel="epoch", ylabel="cross-entropy", yscale="log", title="Loss")
    scores.set(xlabel="epoch", ylabel="F", ylim=(-0.02, 1.02), title="F on the held-out workers")
    losses.legend()
    scores.legend()
    return figure


def precision_recall_figure(judged: pd.DataFrame, role: Role) -> Figure:
    """For spam: a curve for each ranking of the `scorecard`, and a point for each rule."""
    spam, figure = judged["truth"] == "spam", Figure(figsize=(7.6, 4.4), layout="constrained")
    axes = figure.subplots()
    for name, ranking in rankings(judged, role).items():
        precision, recall, _ = precision_recall_curve(spam, ranking)
        axes.plot(recall, precision, drawstyle="steps-post", label=name)
    rules = {"spam verdict": judged["verdict"] == "spam", **judged.filter(["CrowdDefense"])}
    for (name, called), marker in zip(rules.items(), ("ko", "kx"), strict=False):
        point = measure(spam, called)
        axes.plot(point.recall, point.precision, marker, label=name)
    title = f"Finding {spam.sum():,} spam {role}s among {len(spam):,}"
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02), title=title)
    figure.legend(loc="outside right upper")
    return figure
