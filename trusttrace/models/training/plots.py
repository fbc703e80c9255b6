"""The pictures that `train` and `evaluate` save."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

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
