"""Each worker's record with independent requesters, with one vote for each requester.

A vote counts by its chance of being independent. An insider's approval counts for nothing in a closed group that
nobody vouches for. And passers-by, who may be puppets, count only in the numbers that are usual on the platform, so
that more of them never help.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.decisions import pair_code
from trusttrace.analytics.kernels.edges import Edges, LocalEdges
from trusttrace.analytics.network.bipartite import ROLES, SUM_DECIMALS, opposite
from trusttrace.analytics.trust.tallies import Tallies, vote

PASSING_LEEWAY = 2
"""A worker may have this many times the usual number of passers-by, and any number where they are the majority."""
HABIT_PRIOR = 4
RECENT = 0.1
"""A vote's recent weight halves while this share of all pairs begins."""
CLOCK_STEPS = 64
_IDS_AT_ONCE = 50_000


class Voters(NamedTuple):
    """One entry for each requester."""

    innocent: np.ndarray  # how far its votes count: 0 for spam
    unvouched: np.ndarray  # inside a closed group that nobody vouches for
    passing: np.ndarray
    credibility: np.ndarray


class Arranged(NamedTuple):
    """The pairs that may have been arranged, sorted by requester and then worker."""

    requester: np.ndarray
    worker: np.ndarray
    chance: np.ndarray


class Record(NamedTuple):
    """One entry for each worker: sums over its independent requesters."""

    votes: np.ndarray  # how many
    approvals: np.ndarray  # their summed approval rates
    expected: np.ndarray  # what their habits predict of that
    outcomes: np.ndarray  # their summed direct trust, in which a harsh rating outweighs a mild one
    credible_votes: np.ndarray  # the same, weighted by credibility
    credible_voters: np.ndarray  # how many have any
    credible_approvals: np.ndarray
    credible_outcomes: np.ndarray
    volume: np.ndarray  # weighted by the root of each one's decided work
    volume_approvals: np.ndarray
    recent_votes: np.ndarray  # weighted by how recent
    recent_approvals: np.ndarray
    decided: np.ndarray  # transactions, and not votes
    decided_outcomes: np.ndarray
    oldest: np.ndarray  # not sums: the age of the first and of the latest, as a share of all pairs so far
    newest: np.ndarray


class Clock(NamedTuple):
    """Time as the share of all pairs that had begun, which means the same on a busy platform and a quiet one."""

    times: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, edges: Edges) -> "Clock":
        first, last, dated = edges.run("requester", _span)
        is_dated = np.sum(dated) >= max(0.8 * np.sum(edges.sum("requester")), 1)
        if not is_dated or not np.nanmin(first) < np.nanmax(last):
            return cls(np.zeros(1), np.ones(1))
        times = np.linspace(np.nanmin(first), np.nanmax(last), CLOCK_STEPS + 1)
        begun = np.sum(edges.run("requester", partial(_begun, times))[0], axis=0).cumsum()
        return cls(times, np.append(0, begun / begun[-1]))

    def age(self, time: np.ndarray, now: float) -> np.ndarray:
        """As seen when the share `now` had begun. Undated work is new."""
        return np.nan_to_num(np.maximum(1 - np.interp(time, self.times, self.shares) / now, 0))


class Norms(NamedTuple):
    """What is usual on the platform, and so what a record is measured against."""

    usual: float  # the approval rate, with one vote for each pair
    allowance: float  # how many passers-by count for each of a worker's other requesters
    clock: Clock


def _span(block: Block) -> tuple[np.ndarray, ...]:
    time = block.first_time
    return (
        block.reduce(np.fmin, time, np.nan),
        block.reduce(np.fmax, time, np.nan),
        block.sum(~np.isnan(time)),
    )


def _begun(times: np.ndarray, block: Block) -> tuple[np.ndarray]:
    """How many pairs began in each step. Only the sum over the rows matters, so the first row takes them all."""
    counts = np.zeros((len(block), CLOCK_STEPS), np.int32)
    counts[:1] = np.histogram(block.first_time, CLOCK_STEPS, (times[0], times[-1]))[0]
    return (counts,)


Selection = Callable[[Block, np.ndarray, np.ndarray], np.ndarray]
"""Marks some of a block's pairs, given a key for each of its workers and for each requester."""


class Records:
    """Sums up the records, over all pairs or over some."""

    def __init__(
        self,
        edges: Edges,
        tallies: Tallies,
        voters: Voters,
        unvouched: np.ndarray,
        passing_odds: float,
        arranged: Arranged,
    ) -> None:
        """`unvouched` marks workers. `passing_odds` is a typical worker's passers-by for each other requester."""
        requesters = tallies["requester"]
        votes, pairs = (float(sums @ voters.innocent) for sums in (requesters.votes, requesters.pairs))
        self.norms = Norms(
            usual=min(max(round((votes + 1) / (pairs + 2), 3), 0.001), 0.999),
            allowance=PASSING_LEEWAY * passing_odds / max(1 - passing_odds, 1e-6),
            clock=Clock.of(edges),
        )
        self._edges = edges
        # Keys follow from the graph's shape, and not from the ids or the outcomes.
        keys = {
            role: edges.sum(role, None, tallies[opposite(role)].pairs) + tallies[role].pairs ** 2
            for role in ROLES
        }
        # A pair's code is the sum of its ends' codes. Only requesters with arranged pairs have one.
        codes = np.full(len(edges.requesters), -1, np.int64)
        codes[arranged.requester] = pair_code(arranged.requester, 0)
        self._arranged = pair_code(arranged.requester, arranged.worker), arranged.chance
        self._own = [keys["worker"], unvouched, np.arange(len(edges.workers))]
        self._far = [keys["requester"], codes, requesters.votes, requesters.pairs, *voters]

    def sample(self, pairs: int) -> "Records":
        """Those of some workers, with about this many pairs in all, held in this process."""
        share, sample = pairs / max(np.sum(self._edges.transactions("worker")), 1), copy(self)
        if share < 1:
            # Nearly every node's shape changes each night, and a new sample would shake every score.
            keys = {role: _keys_of(self._edges.ids(role)) for role in ROLES}
            sample._own, sample._far = [keys["worker"], *self._own[1:]], [keys["requester"], *self._far[1:]]
        chosen = np.flatnonzero(pd.util.hash_array(sample._own[0]) / 2**64 < share)
        network = self._edges.around(chosen)
        nodes = {
            "workers": network.workers[chosen],
            "worker_transactions": network.worker_transactions[chosen],
        }
        sample._edges = LocalEdges(replace(network, worker=np.searchsorted(chosen, network.worker), **nodes))
        sample._own = [state[chosen] for state in sample._own]
        return sample

    def of(self, chosen: Selection | None = None, now: float = 1.0) -> Record:
        kernel = partial(_record, chosen, self.norms, now, self._arranged)
        return Record._make(self._edges.run("worker", kernel, self._own, self._far))


def _keys_of(ids: pd.Index) -> np.ndarray:
    pieces = (ids[start : start + _IDS_AT_ONCE] for start in range(0, len(ids), _IDS_AT_ONCE))
    hashes = [pd.util.hash_array(piece.to_numpy(object), categorize=False) for piece in pieces]
    return np.concatenate(hashes).astype(np.uint32).astype(float)


def record_under(
    norms: Norms, edges: Edges, unvouched: np.ndarray, voters: Voters, votes: np.ndarray, pairs: np.ndarray
) -> Record:
    """The whole records of a few workers. `votes` and `pairs` are each requester's, on the whole platform."""
    # No keys or codes, as no pairs are chosen or looked up by them.
    own, far = (np.full(len(edges.ids(role)), -1) for role in ROLES)
    kernel = partial(_record, None, norms, 1.0, (own[:0], np.zeros(0)))
    return Record._make(edges.run("worker", kernel, [own, unvouched, own], [far, far, votes, pairs, *voters]))


def _record(
    chosen: Selection | None,
    norms: Norms,
    now: float,
    arranged: tuple[np.ndarray, np.ndarray],
    block: Block,
    key: np.ndarray,
    unvouched: np.ndarray,
    code: np.ndarray,
    far_key: np.ndarray,
    far_code: np.ndarray,
    far_votes: np.ndarray,
    far_pairs: np.ndarray,
    *far: np.ndarray,
) -> Record:
    voters, cast, decided = Voters(*(values[block.other] for values in far)), vote(block), block.decided
    approving, usual, allowance = cast > 0.5, norms.usual, norms.allowance
    counted = (voters.innocent > 0) & ~(
        block.spread(unvouched) & (voters.unvouched & approving | voters.passing)
    )
    if chosen is not None:
        counted &= chosen(block, key, far_key)
    weight, (codes, chances) = counted * voters.innocent.astype(float), arranged
    suspect = np.flatnonzero(far_code[block.other] >= 0)
    wanted = far_code[block.other[suspect]] + block.spread(code)[suspect]
    place = np.searchsorted(codes[:-1], wanted)
    weight[suspect] *= 1 - chances[place] * (codes[place] == wanted)
    is_independent = weight > 0.5
    allowed = allowance * (block.sum(weight * ~voters.passing) + 1)
    for side in (approving, ~approving):
        passing = counted & voters.passing & side
        weight[passing] *= block.spread(np.minimum(ratio(allowed, block.sum(weight * passing)), 1))[passing]

    habit = (far_votes[block.other] - cast + HABIT_PRIOR * usual) / (far_pairs[block.other] - 1 + HABIT_PRIOR)
    age, outcome = norms.clock.age(block.last_time, now), block.direct_trust
    credible, volume, recent = (
        weight * voters.credibility,
        weight * np.sqrt(decided),
        weight * np.exp2(-age / RECENT),
    )
    sums = {
        "votes": weight,
        "approvals": weight * cast,
        "expected": weight * habit,
        "outcomes": weight * outcome,
        "credible_votes": credible,
        "credible_voters": credible > 0,
        "credible_approvals": credible * cast,
        "credible_outcomes": credible * outcome,
        "volume": volume,
        "volume_approvals": volume * cast,
        "recent_votes": recent,
        "recent_approvals": recent * cast,
        "decided": weight * decided,
        "decided_outcomes": weight * decided * outcome,
    }
    age[~is_independent | voters.passing & (allowance < 1)] = np.nan
    return Record(
        **{name: block.sum(values).round(SUM_DECIMALS) for name, values in sums.items()},
        oldest=np.nan_to_num(block.reduce(np.fmax, age, np.nan)),
        newest=np.nan_to_num(block.reduce(np.fmin, age, np.nan)),
    )
