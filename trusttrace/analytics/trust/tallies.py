"""Each node's own record: counts over its pairs."""

from typing import NamedTuple

import numpy as np

from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.options import Role


class Tally(NamedTuple):
    """One entry for each node of a side."""

    pairs: np.ndarray
    trusted: np.ndarray  # how many of the pairs are trust edges
    decided: np.ndarray
    favourable: np.ndarray
    trusted_decided: np.ndarray  # decided transactions on the trust edges
    trust: np.ndarray  # summed direct trust on the trust edges
    votes: np.ndarray  # summed `vote`
    pay: np.ndarray
    first: np.ndarray  # Unix seconds; NaN if undated
    tenure: np.ndarray  # seconds from the first transaction to the last

    @property
    def distrusted(self) -> np.ndarray:
        return self.pairs - self.trusted


Tallies = dict[Role, Tally]


def vote(block: Block) -> np.ndarray:
    """Each pair's approval rate: a requester's one vote on a worker, however much work lies behind it."""
    return block.favourable / block.decided


def _tally(block: Block) -> Tally:
    decided, favourable, trusted = block.decided, block.favourable, block.trusted
    first = block.reduce(np.fmin, block.first_time, np.nan)
    tenure = block.reduce(np.fmax, block.last_time, np.nan) - first
    sums = (
        trusted,
        decided,
        favourable,
        trusted * decided,
        trusted * block.direct_trust,
        favourable / decided,
        block.pay,
    )
    return Tally._make((block.degree.astype(float), *map(block.sum, sums), first, tenure))


def tally(edges: Edges, role: Role) -> Tally:
    return Tally._make(edges.run(role, _tally))


def tally_both(edges: Edges) -> Tallies:
    return {"worker": tally(edges, "worker"), "requester": tally(edges, "requester")}
