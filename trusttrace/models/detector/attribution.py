"""Which inputs moved the model most.

A topic's effect is how far the log-odds of collusion fall, in the first pass and in the last, when its inputs
are set to those of a usual honest worker.
"""

from functools import partial

import numpy as np

from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.models.detector.features import PROFILE, Features
from trusttrace.models.detector.model import Model, Weights, logits, pass_columns
from trusttrace.models.detector.passes import SUMMARY

TRACES = "trust traces"
COLUMN_TOPICS = np.array([*PROFILE.values(), *SUMMARY.values(), "", ""])  # the last are the belief so far
TOPICS = [*sorted(set(COLUMN_TOPICS.tolist()) - {""}), TRACES]


def _collusion(weights: Weights, columns: np.ndarray, wtm: np.ndarray | None) -> np.ndarray:
    scores = logits(weights, columns, wtm)
    return np.logaddexp(scores[:, GREY], scores[:, SPAM]) - scores[:, HONEST]


def _falls(weights: Weights, columns: np.ndarray, wtm: np.ndarray | None = None) -> np.ndarray:
    falls = []
    for topic in TOPICS:
        usual = np.where(COLUMN_TOPICS[: columns.shape[1]] == topic, weights["mean"], columns)
        traces = (
            np.broadcast_to(weights["usual_wtm"], wtm.shape) if wtm is not None and topic == TRACES else wtm
        )
        falls.append(_collusion(weights, usual, traces))
    return _collusion(weights, columns, wtm)[:, None] - np.column_stack(falls)


def _effects(
    first: Weights, last: Weights, block: Block, chosen: np.ndarray, wtm: np.ndarray, *states: np.ndarray
) -> tuple[np.ndarray]:
    effects = np.zeros((len(block), len(TOPICS)), np.float16)
    if chosen.any():
        columns = pass_columns(block, *states)[0][chosen]
        effects[chosen] = _falls(first, states[0][chosen], wtm[chosen]) + _falls(last, columns)
    return (effects,)


def effects(
    model: Model, features: Features, states: tuple[list[np.ndarray], list[np.ndarray]], chosen: np.ndarray
) -> np.ndarray:
    """The chosen workers x TOPICS. `states` are those that the last pass was given."""
    own, far = states
    kernel = partial(_effects, model.stages[0], model.stages[-1])
    return features.edges.run("worker", kernel, [chosen, features.wtm, *own], far)[0][chosen]


def pack(effects: np.ndarray, most: int = 4) -> list[str]:
    """Each row's largest effects as `topic=+3;topic=-1`. Whole numbers seldom change between runs."""
    order = np.argsort(-np.abs(effects.round()), axis=1, kind="stable")[:, :most]
    rounded = np.take_along_axis(effects.round(), order, axis=1).astype(int)
    return [
        ";".join(f"{TOPICS[topic]}={effect:+d}" for topic, effect in zip(topics, row, strict=True) if effect)
        for topics, row in zip(order.tolist(), rounded.tolist(), strict=True)
    ]


def unpack(packed: str) -> list[tuple[str, int]]:
    parts = (part.partition("=") for part in packed.split(";") if part)
    return [(topic, int(effect)) for topic, _, effect in parts]
