"""Message passing: what a later pass of the model is told of the neighbours' beliefs, and of theirs.

A shill is known by its workers and a spam worker by its requesters, so the two sides are judged in turn. Each node
sends the same message along all its edges, and the receiver sums up those that it gets.
"""

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM, Beliefs
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.network.bipartite import opposite
from trusttrace.models.detector.features import Features
from trusttrace.options import Role

LEEWAY = 1.5
"""An honest node may have this many times the usual share of suspects among its partners."""

MESSAGE = (
    "spam",
    "grey",
    "honest",
    "credible",
    "suspect_share",
    "one_partner",
    "surplus",
    "surplus_share",
    "apart",
)

SUMMARY = {
    **dict.fromkeys(["spam", "grey", "suspects", "spam_volume", "grey_volume"], "suspect approvers"),
    **dict.fromkeys(
        ["other_suspects", "surplus", "surplus_share", "surplus_volume"],
        "approvers who also approve suspects",
    ),
    **dict.fromkeys(
        ["honest", "credible", "apart", "apart_share"], "approval by requesters outside any ring"
    ),
    **dict.fromkeys(["spam_rejecters", "honest_rejecters", "honest_rejection"], "who rejects it"),
}
"""The columns that a node makes of its messages, and what each says of a worker in an analyst's words."""


def log_odds(beliefs: np.ndarray) -> np.ndarray:
    """Grey and spam against the rest, scaled to about -2..2."""
    chance = np.clip(beliefs[:, GREY:], 1e-4, 1 - 1e-4)
    return np.log(chance / (1 - chance)) / 4


def messages(features: Features, role: Role, beliefs: Beliefs) -> np.ndarray:
    """Senders x MESSAGE, for the nodes of `role` to receive.

    A sender's suspect partners count only beyond chance, or else a hub would be suspect for its size alone.
    """
    side = opposite(role)
    own, partners = beliefs[side], features.tallies[side].trusted
    suspects = features.edges.sum(side, "trusted", beliefs[role][:, SPAM].astype(float))
    usual = LEEWAY * float(f"{suspects @ own[:, HONEST] / max(partners @ own[:, HONEST], 1):.2g}")
    surplus = np.maximum(suspects - usual * (partners - 1), 0)
    one_partner = ratio(np.ones(1), partners - 1)
    columns = {
        "spam": own[:, SPAM],
        "grey": own[:, GREY],
        "honest": own[:, HONEST],
        "credible": own[:, HONEST] * features.reached[side],
        "suspect_share": suspects * one_partner,
        "one_partner": one_partner,
        "surplus": np.log1p(surplus),
        "surplus_share": np.sqrt(ratio(surplus, partners)),
        "apart": np.clip(2 - surplus, 0, 1) * own[:, HONEST],
    }
    return np.stack([columns[name] for name in MESSAGE], axis=1, dtype=np.float32)


def summary(block: Block, own: np.ndarray, received: np.ndarray) -> np.ndarray:
    """Nodes x SUMMARY. `own` is each node's belief as the senders were told it."""
    approvers, volume, rejecters = (
        _means(block, weight, received) for weight in (block.trusted, block.favourable, block.distrusted)
    )
    approvals = (block.split - block.indptr[:-1]).astype(np.float32)
    rejections = rejecters["honest"] * (block.degree - approvals)
    # The node's own part is taken out of its partners' share of suspects, or it would hear its own echo.
    other_suspects = approvers["suspect_share"] - approvers["one_partner"] * own[:, SPAM]
    columns = {
        **{name: approvers[name] for name in ("spam", "grey", "surplus", "surplus_share")},
        **{name: np.log1p(approvers[name] * approvals) for name in ("honest", "credible", "apart")},
        "suspects": np.log1p((approvers["spam"] + approvers["grey"]) * approvals),
        "spam_volume": volume["spam"],
        "grey_volume": volume["grey"],
        "surplus_volume": volume["surplus_share"],
        "other_suspects": np.sqrt(np.maximum(other_suspects, 0)),
        "apart_share": approvers["apart"],
        "spam_rejecters": rejecters["spam"],
        "honest_rejecters": np.log1p(rejections),
        "honest_rejection": rejections / (rejections + approvers["honest"] * approvals + 0.5),
    }
    return np.stack([columns[name] for name in SUMMARY], axis=1, dtype=np.float32)


def _means(block: Block, weight: np.ndarray, received: np.ndarray) -> dict[str, np.ndarray]:
    means = block.product(weight, received) / np.maximum(block.sum(weight), 1e-9).astype(np.float32)[:, None]
    return dict(zip(MESSAGE, means.T, strict=True))
