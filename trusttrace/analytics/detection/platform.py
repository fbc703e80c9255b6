"""The whole network, against which an account or a group is measured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.anchors import anchor_fitness
from trusttrace.analytics.trust.tallies import Tallies

PASSER_BY = 2
"""A requester with no more workers than this is a passer-by, and may be a puppet."""


@dataclass(frozen=True, eq=False)
class Platform:
    """It has a row for each account, and no pairs."""

    tallies: Tallies
    approved: np.ndarray  # for each requester, how many workers it has approved at least once
    fitness: np.ndarray  # each requester's, to be an anchor
    vouched_for: np.ndarray  # requesters whom a person verified or cleared. They are never insiders
    passing: np.ndarray  # requesters with too few workers to have a record of their own
    usual_passing: float  # their share of a typical worker's requesters: most on a review site

    @classmethod
    def of(cls, edges: Edges, tallies: Tallies, vouched_for: np.ndarray) -> "Platform":
        pairs, passing = tallies["worker"].pairs, tallies["requester"].pairs <= PASSER_BY
        shares = ratio(edges.sum("worker", None, passing.astype(float)), pairs)
        usual = round(float(shares.sum() / max(np.count_nonzero(pairs), 1)), 2)
        approved, fitness = edges.sum("requester", approves), anchor_fitness(edges, tallies["requester"])
        return cls(tallies, approved, fitness, vouched_for, passing, usual)

    @property
    def passing_odds(self) -> float:
        """From 1 up, passers-by are the platform's ordinary requesters."""
        return self.usual_passing / max(1 - self.usual_passing, 0.01)

    @cached_property
    def usual_reward(self) -> float:
        """Of an approval, for a typical worker. It is infinite where nothing is paid."""
        workers = self.tallies["worker"]
        paid = workers.pay > 0
        return float(np.median(workers.pay[paid] / workers.favourable[paid])) if paid.any() else np.inf


def approves(block: Block) -> np.ndarray:
    """As a weight for `Edges.sum`: the pairs with any approval."""
    return block.favourable > 0


def approval_matrix(
    pairs: Decisions, shape: tuple[int, int], among: np.ndarray | None = None
) -> sparse.csr_array:
    """Requesters x workers, from pairs in the order of their codes. `among` marks the only workers to count."""
    given = pairs.favourable > 0
    if among is not None:
        given &= among[pairs.worker]
    starts = np.searchsorted(pairs.requester[given], np.arange(shape[0] + 1, dtype=np.int32)).astype(np.int32)
    return sparse.csr_array((pairs.favourable[given], pairs.worker[given], starts), shape)
