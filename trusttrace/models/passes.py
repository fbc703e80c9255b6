"""What a later pass is told of the pass before: how suspect a node's neighbours are, and theirs.

A shill is known by its workers and a spam worker by its requesters, so the two sides are judged in turn.
Beliefs are arrays of nodes x (honest, grey, spam).
"""

import numpy as np

from trusttrace.analytics.blocks import Block
from trusttrace.analytics.edges import opposite
from trusttrace.analytics.network import Role
from trusttrace.analytics.tallies import ratio
from trusttrace.models.inputs import Inputs, mean_over

HONEST, GREY, SPAM = range(3)
IDENTITIES = ("honest", "grey", "spam")
UNKNOWN = -1

Beliefs = dict[Role, np.ndarray]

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


def news(inputs: Inputs, role: Role, beliefs: Beliefs) -> np.ndarray:
    """What each node on the far side has to tell the nodes of `role`."""
    side = opposite(role)
    far, degree = beliefs[side], inputs.tallies[side].trusted
    suspects = inputs.edges.sum(side, "trusted", np.ascontiguousarray(beliefs[role][:, SPAM]))
    each = ratio(np.ones(1), degree - 1)
    clean = far[:, HONEST] * inputs.reached[side]
    columns = [far[:, SPAM], far[:, GREY], *log_odds(far).T, suspects * each, each, np.log1p(suspects)]
    columns += [
        np.clip(suspects - 1, 0, 1),
        np.clip(suspects - 2, 0, 2) / 2,
        np.sqrt(ratio(suspects, degree)),
    ]
    return np.stack([*columns, far[:, HONEST], clean, suspects < 1.5], axis=1, dtype=np.float32)


def heard(block: Block, own: np.ndarray, far: np.ndarray) -> np.ndarray:
    """The means and counts of `news` over each node's edges. `own` is its belief as the far side heard it."""
    count = (block.split - block.indptr[:-1]).astype(np.float32)
    mean = mean_over(block, block.trusted, far).T
    spam, grey, grey_odds, spam_odds, share, each, suspects, two, many, root, honest, clean, apart = mean
    # The node's own echo is taken out of its partners' share of suspects.
    besides = np.maximum(share - each * own[:, SPAM], 0)
    by_volume = mean_over(block, block.favourable, far).T
    rejecters = mean_over(block, block.distrusted, far).T
    rejections = block.degree - count
    columns = [spam, grey, grey_odds, spam_odds, np.log1p(spam * count)]
    columns += [besides, np.sqrt(besides), suspects, two, many, root, np.log1p(grey * count)]
    columns += [
        np.sqrt(honest),
        np.log1p(honest * count),
        np.log1p(clean * count),
        apart,
        np.log1p(apart * count),
    ]
    columns += [by_volume[0], by_volume[1], by_volume[9]]
    columns += [rejecters[0], rejecters[9], np.log1p(rejecters[10] * rejections)]
    columns += [ratio(rejecters[10] * rejections, rejecters[10] * rejections + honest * count + 0.5)]
    return np.stack(columns, axis=1, dtype=np.float32)
