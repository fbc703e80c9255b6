"""Fine-tuning the shipped model's last pass on people's labels, and trying it on labels that it never saw.

Unlabelled workers take no part: calling them honest would teach the model every ring that nobody has found
yet. Simulated worlds, whose truth is known, keep it from forgetting the attacks that this graph doesn't hold.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from trusttrace.analytics.detection.identities import HONEST, SPAM, UNKNOWN, Labels
from trusttrace.errors import InputError
from trusttrace.models.detector.clnet import CLnet6, fit
from trusttrace.models.detector.features import Features
from trusttrace.models.detector.model import Model, before_last_pass, id_hashes, load, logits
from trusttrace.models.simulation.attacks import FAMILIES
from trusttrace.models.training.curriculum import examples
from trusttrace.models.training.holdout import ring_mates
from trusttrace.models.training.measures import measure

FEWEST_LABELS = 10
HELD_OUT = 1 / 3
REHEARSED_WORLDS = 30
STEPS, RATE = 300, 1e-3
LEAST_GAIN = 0.005
"""A smaller fall in the held-out loss is no reason to change models."""


class Trial(NamedTuple):
    model: Model
    better: bool
    table: pd.DataFrame  # the current model and the candidate on the held-out labels


def check_labels(labels: np.ndarray) -> None:
    spam, honest = ((labels == identity).sum() for identity in (SPAM, HONEST))
    if min(spam, honest) < FEWEST_LABELS:
        problem = (
            "The labels are all of one class" if bool(spam) != bool(honest) else "There are too few labels"
        )
        raise InputError(
            f"{problem}: {spam} spam and {honest} honest, among workers with decided work. Training needs "
            f"{FEWEST_LABELS} of each. Add some with `trusttrace label`. The current model stays."
        )


def held_out(labels: np.ndarray, group: np.ndarray, hashes: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """About a third of each class, in whole groups, none of which the current model has learnt from."""
    rows = pd.DataFrame({"label": labels, "group": group, "hash": hashes, "taught": np.isin(hashes, taught)})
    groups = rows[labels != UNKNOWN].groupby("group")
    groups = groups.agg(
        label=("label", "max"), size=("label", "size"), hash=("hash", "min"), taught=("taught", "any")
    )
    chosen = []
    for _, kind in groups.sort_values("hash").groupby("label"):
        free = kind["size"][~kind["taught"] & (kind["size"] < kind["size"].sum())]
        before = free.cumsum() - free
        chosen += free.index[
            (before < HELD_OUT * kind["size"].sum()) & (before + free < kind["size"].sum())
        ].tolist()
    return np.isin(group, chosen) & (labels != UNKNOWN)


def _fine_tuned(shipped: Model, columns: np.ndarray, labels: np.ndarray) -> list[dict[str, np.ndarray]]:
    rows = []
    for example in examples(FAMILIES, REHEARSED_WORLDS, seed=1):
        seen = before_last_pass(shipped, example.features, example.labels).columns("worker")
        rows.append((seen, example.identity["worker"], example.weight["worker"]))
    seen, identity, weight = map(np.concatenate, zip(*rows, strict=True))
    weight = np.append(weight / weight.sum(), np.full(len(labels), 1 / len(labels)))
    network = CLnet6.from_weights(shipped.stages[-1])
    inputs, target = {"profile": np.vstack([seen, columns])}, np.append(identity, labels)
    return [*shipped.stages[:-1], fit(network, inputs, target, weight, np.ones(len(weight)), STEPS, RATE)]


def tune(current: Model, features: Features, labels: Labels, threshold: float = 0.5) -> Trial:
    given = np.where(features.tallies["worker"].pairs > 0, labels["worker"], UNKNOWN)
    check_labels(given)
    # The workers' labels are kept out of the passes, where they would give away the held-out ones.
    blind: Labels = {**labels, "worker": np.full(len(given), UNKNOWN)}
    shipped = load()
    judging = before_last_pass(shipped, features, blind)
    columns, hashes = judging.columns("worker"), id_hashes(features.edges.workers)
    group = ring_mates(features.edges, given, judging.beliefs["requester"][:, HONEST] < 0.5)
    test = held_out(given, group, hashes, current.taught)
    if not {SPAM, HONEST} <= set(given[test].tolist()):
        raise InputError(
            "No spam and honest labels can be held out to try a new model on: ring mates stay together, so "
            "the labels must cover two rings or more. The current model stays, and the labels count at every "
            "screen."
        )
    train = (given != UNKNOWN) & ~test
    candidate = Model(_fine_tuned(shipped, columns[train], given[train]), hashes[train], shipped.combiner)

    rows = {}
    for name, model in (("current", current), ("candidate", candidate)):
        beliefs = softmax(
            logits(model.stages[-1], before_last_pass(model, features, blind).columns("worker")[test]), axis=1
        )
        loss = -np.log(np.maximum(beliefs[np.arange(test.sum()), given[test]], 1e-4)).mean()
        precision, recall, f, *_ = measure(given[test] == SPAM, beliefs[:, SPAM] >= threshold)
        rows[name] = {
            "name": model.name,
            "precision": precision,
            "recall": recall,
            "f": f,
            "log_loss": float(loss),
        }
    table = pd.DataFrame.from_dict(rows, orient="index").assign(held_out=test.sum()).rename_axis("model")
    gain = table[["f", "log_loss"]].diff().iloc[-1]
    return Trial(candidate, bool(gain["f"] >= 0 and gain["log_loss"] < -LEAST_GAIN), table)
