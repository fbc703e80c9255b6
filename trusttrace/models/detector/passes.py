"""What a later pass is told of the pass before: how suspect a node's neighbours are, and theirs.

A shill is known by its workers and a spam worker by its requesters, so the two sides are judged in turn.
Beliefs are arrays of nodes x (honest, grey, spam).
"""

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.network.bipartite import opposite
from trusttrace.models.detector.features import Inputs, mean_over
from trusttrace.options import Role

HONEST, GREY, SPAM = range(3)
IDENTITIES = ("honest", "grey", "spam")
UNKNOWN = -1

Beliefs = dict[Role, np.ndarray]

LEEWAY = 1.5
NEWS = (
    *("spam", "grey", "honest", "grey_odds", "spam_odds", "more_spam", "more_grey", "clean"),
    *("share", "each", "surplus", "two", "many", "root", "apart"),
)

HEARD_TOPICS = (
    *["suspect approvers"] * 5,
    *["approvers who also approve suspects"] * 7,
    *["approval by requesters outside any ring"] * 5,
    *["suspect approvers"] * 3,
    *["standing of its rejecters"] * 4,
)
"""What each column of `heard` is about, for a worker."""


def log_odds(beliefs: np.ndarray) -> np.ndarray:
    """Grey and spam against the rest, scaled to about -2..2."""
    chance = np.clip(beliefs[:, GREY:], 1e-4, 1 - 1e-4)
    return np.log(chance / (1 - chance)) / 4


def with_labels(beliefs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A person's label takes the place of the model's belief."""
    known = labels != UNKNOWN
    if not known.any():
        return beliefs
    beliefs = beliefs.copy()
    beliefs[known] = np.eye(3)[labels[known]]
    return beliefs


def _by_chance(suspects: np.ndarray, partners: np.ndarray) -> float:
    """The share of suspects that an honest node may well have among its partners."""
    return LEEWAY * float(f"{suspects.sum() / max(partners.sum(), 1):.2g}")


def news(inputs: Inputs, role: Role, beliefs: Beliefs) -> np.ndarray:
    """What each node on the far side has to tell the nodes of `role`.

    Suspects are counted only beyond chance, or else a hub would be suspect for its size alone.
    """
    side = opposite(role)
    far, degree = beliefs[side], inputs.tallies[side].trusted
    honest, _, suspects = inputs.edges.sum(side, "trusted", beliefs[role].astype(float)).T
    chance = _by_chance(suspects * far[:, HONEST], degree * far[:, HONEST])
    surplus = np.maximum(suspects - chance * (degree - 1), 0)
    each = ratio(np.ones(1), degree - 1)
    columns = {
        "spam": far[:, SPAM],
        "grey": far[:, GREY],
        "honest": far[:, HONEST],
        **dict(zip(("grey_odds", "spam_odds"), log_odds(far).T, strict=True)),
        "more_spam": far[:, SPAM] - _by_chance(honest * far[:, SPAM], honest),
        "more_grey": far[:, GREY] - _by_chance(honest * far[:, GREY], honest),
        "clean": far[:, HONEST] * inputs.reached[side],
        "share": suspects * each,
        "each": each,
        "surplus": np.log1p(surplus),
        "two": np.clip(surplus - 1, 0, 1),
        "many": np.clip(surplus - 2, 0, 2) / 2,
        "root": np.sqrt(ratio(surplus, degree)),
        "apart": np.clip(2 - surplus, 0, 1) * far[:, HONEST],
    }
    return np.stack([columns[name] for name in NEWS], axis=1, dtype=np.float32)


def heard(block: Block, own: np.ndarray, far: np.ndarray) -> np.ndarray:
    """The means and counts of `news` over each node's edges. `own` is its belief as the far side heard it."""
    mean, by_volume, rejecters = (
        dict(zip(NEWS, mean_over(block, weight, far).T, strict=True))
        for weight in (block.trusted, block.favourable, block.distrusted)
    )
    approvals = (block.split - block.indptr[:-1]).astype(np.float32)
    rejections = rejecters["honest"] * (block.degree - approvals)

    def count(name: str) -> np.ndarray:
        return np.log1p(np.maximum(mean[name], 0) * approvals)

    # The node's own echo is taken out of its partners' share of suspects.
    besides = np.maximum(mean["share"] - mean["each"] * own[:, SPAM], 0)
    columns = [mean["spam"], mean["grey"], mean["grey_odds"], mean["spam_odds"], count("more_spam")]
    columns += [besides, np.sqrt(besides), mean["surplus"], mean["two"], mean["many"], mean["root"]]
    columns += [count("more_grey")]
    columns += [np.sqrt(mean["honest"]), count("honest"), count("clean"), mean["apart"], count("apart")]
    columns += [by_volume["spam"], by_volume["grey"], by_volume["root"]]
    columns += [rejecters["spam"], rejecters["root"], np.log1p(rejections)]
    columns += [rejections / (rejections + mean["honest"] * approvals + 0.5)]
    return np.stack(columns, axis=1, dtype=np.float32)
