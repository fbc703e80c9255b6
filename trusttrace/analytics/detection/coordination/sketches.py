"""A sketch of each account: its rarest approval partners, and when it first dealt with each.

A sketch has a fixed size, so hubs cost no more than others, and a cluster's client can hold them all. Partners
that are equally rare are told apart by a Weisfeiler-Lehman hash of their neighbourhood, never by their ids.

>>> import pandas as pd
>>> from trusttrace.analytics.kernels.edges import LocalEdges
>>> from trusttrace.analytics.network.bipartite import Transactions
>>> work = pd.DataFrame({"requester": ["a", "a", "b"], "worker": ["x", "y", "x"], "outcome": 1})
>>> edges = LocalEdges(Transactions.from_frame(work).network())
>>> sketches = sketch(edges, "requester", structural_hashes(edges))
>>> sketches.account, sketches.popularity[sketches.partner]
(array([0, 0, 1], dtype=int32), array([1, 2, 2]))
"""

from typing import NamedTuple

import numpy as np
from pandas.util import hash_array

from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.bipartite import ROLES, opposite
from trusttrace.options import Role

SKETCH_SIZE = 32
HASH_ROUNDS = 2


class Sketches(NamedTuple):
    """The entries are sorted by account, and then from its rarest partner on."""

    account: np.ndarray  # one for each entry
    partner: np.ndarray  # its place among all partners, rarest first
    time: np.ndarray  # Unix seconds, or NaN
    popularity: np.ndarray  # by place: how many accounts have a trust edge with that partner
    hashes: np.ndarray  # by account


def structural_hashes(edges: Edges) -> dict[Role, np.ndarray]:
    """A number for each account, which only accounts with interchangeable histories have in common."""
    hashes = {role: np.zeros(len(edges.ids(role))) for role in ROLES}
    for role in ROLES * HASH_ROUNDS:
        (hashes[role],) = map(np.asarray, edges.run(role, _hashed, other=[hashes[opposite(role)]]))
    return hashes


def _hashed(block: Block, other: np.ndarray) -> tuple[np.ndarray]:
    pair = np.nan_to_num(block.first_time) + np.pi * block.approved + np.e * block.decided
    mixed = hash_array(hash_array(pair) ^ other[block.other].view(np.uint64))
    return (block.sum(mixed >> 32),)  # whole numbers this small add up exactly, in any order


def sketch(edges: Edges, role: Role, hashes: dict[Role, np.ndarray]) -> Sketches:
    popularity = np.asarray(edges.sum(opposite(role), "trusted")).astype(np.int64)
    rarest_first = np.lexsort((hashes[opposite(role)], popularity))
    place = np.empty(len(popularity), np.int32)
    place[rarest_first] = np.arange(len(place))
    partner, time = map(np.asarray, edges.run(role, _rarest, other=[place]))
    filled = partner >= 0
    account = np.repeat(np.arange(len(partner), dtype=np.int32), filled.sum(axis=1))
    return Sketches(account, partner[filled], time[filled], popularity[rarest_first], hashes[role])


def _rarest(block: Block, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    trusted = block.trusted
    row, partner = block.spread(np.arange(len(block)))[trusted], place[block.other[trusted]]
    order = np.argsort(row << 32 | partner)
    count = np.bincount(row, minlength=len(block))
    column = np.arange(len(row)) - (count.cumsum() - count)[row]
    kept = column < SKETCH_SIZE
    cells, chosen = (row[kept], column[kept]), order[kept]
    partners = np.full((len(block), SKETCH_SIZE), -1, np.int32)
    times = np.zeros(partners.shape, np.float32)  # good to two minutes
    partners[cells], times[cells] = partner[chosen], block.first_time[trusted][chosen]
    return partners, times
