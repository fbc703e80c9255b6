"""Closed groups: workers whose records were made by requesters who deal with them far beyond chance.

Those requesters are the group's *insiders*, and the others who have dealt with it are its *outsiders*. A ring is a
closed group, and so is a private team, so being one proves nothing. It says whose word to ask for.

    closedness = approvals from insiders / all decisions on the group's workers
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import pdtrc

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.louvain import communities
from trusttrace.analytics.detection.platform import Platform, approval_matrix
from trusttrace.analytics.detection.ties import tied_together
from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.kernels.decisions import Decisions

NONE = -1

OWN_ACCOUNT = 0.5
"""A requester with this share of its dealings in one group is that group's own account."""
LIFT, BY_CHANCE = 3, 0.01
"""Any other insider deals with the group this many times as often as its size explains, and this improbably."""
FRIENDLY = 0.6
"""An insider approves at least this share of the group's work. A member has at least this approval rate."""
MEMBER = 0.35
"""Insiders' approvals are at least this share of the decisions on a member."""
CORE = 0.75
"""Insiders make this share of the decisions on a member of the core."""
MAIN_BODY = 0.25
"""A group with this share of the platform's pairs, and of its fitness to be an anchor, is the platform itself."""


@dataclass(frozen=True, eq=False)
class Dealings:
    """The platform with all its pairs, as the search for groups holds it."""

    platform: Platform
    decisions: Decisions

    @cached_property
    def approvals(self) -> sparse.csr_array:
        return approval_matrix(
            self.decisions, (len(self.platform.fitness), len(self.platform.tallies["worker"].pairs))
        )

    @cached_property
    def approvals_received(self) -> sparse.csr_array:
        return self.approvals.T.tocsr()

    def joined_by_approvers(self, suspects: np.ndarray) -> np.ndarray:
        """A rough group for each of these workers. An approver ties them as far as it keeps to them."""
        received, workers = self.approvals_received[suspects].tocoo(), int(suspects.sum())
        approvers, approver = np.unique(received.col, return_inverse=True)
        devotion = (
            np.bincount(approver, received.data) / self.platform.tallies["requester"].decided[approvers]
        )
        group = np.full(len(suspects), NONE, np.int32)
        found = tied_together(
            received.row, workers + approver, devotion[approver] ** 2, workers + len(approvers)
        )
        group[suspects] = found[:workers]
        return _renumbered(group, suspects)


class _Ties(NamedTuple):
    requester: np.ndarray
    group: np.ndarray
    pairs: np.ndarray
    decided: np.ndarray
    favourable: np.ndarray


class Groups:
    """Workers divided into groups, and a *tie* for each requester and group that have dealt with each other."""

    def __init__(self, dealings: Dealings, group: np.ndarray, count: int = 0) -> None:
        """`group` numbers each worker's, or is NONE. There are at least `count`, though some may be empty."""
        self.dealings, self.platform = dealings, dealings.platform
        self.group, self.count = group, max(count, int(group.max(initial=NONE)) + 1)
        self._places, self.tie_of_pair, ties, end = _ties(
            dealings.decisions, group.astype(np.int32), self.count
        )
        self.tie_requester, self.tie_group = ties.requester[:end], ties.group[:end]
        self.tie_pairs, self.tie_decided = ties.pairs[:end], ties.decided[:end]
        self.tie_favourable = ties.favourable[:end]

    def of_pairs(self, column: str) -> np.ndarray:
        """A column of the decisions, for the pairs of the groups' workers."""
        return getattr(self.dealings.decisions, column)[self._places]

    @cached_property
    def worker(self) -> np.ndarray:
        return self.of_pairs("worker")

    @cached_property
    def favourable(self) -> np.ndarray:
        return self.of_pairs("favourable")

    def by_tie(self, per_pair: np.ndarray) -> np.ndarray:
        return np.bincount(self.tie_of_pair, per_pair, len(self.tie_group))

    def by_group(self, per_tie: np.ndarray) -> np.ndarray:
        return np.bincount(self.tie_group, per_tie, self.count)

    def by_worker(self, per_pair: np.ndarray) -> np.ndarray:
        return np.bincount(self.worker, per_pair, len(self.group))

    def of_members(self, per_worker: np.ndarray) -> np.ndarray:
        """The sum over each group's workers."""
        return np.bincount(self.group + 1, per_worker, self.count + 1)[1:]

    def spread(self, per_group: np.ndarray) -> np.ndarray:
        """For each worker, its group's value, or 0."""
        return np.append(per_group, np.zeros(1, per_group.dtype))[self.group]

    @cached_property
    def own_account(self) -> np.ndarray:
        """For each tie."""
        return (
            self.tie_decided >= OWN_ACCOUNT * self.platform.tallies["requester"].decided[self.tie_requester]
        )

    @cached_property
    def insider(self) -> np.ndarray:
        """For each tie."""
        platform, requester = self.platform, self.tie_requester
        # The group's share of the open market. The first of a tie's pairs only made it a tie, and is left out.
        share = self.by_group(self.tie_pairs * ~self.own_account) / max(
            len(self.dealings.decisions.worker), 1
        )
        expected = (platform.tallies["requester"].pairs[requester] - 1) * share[self.tie_group]
        devoted = (self.tie_pairs > 1) & (self.tie_pairs - 1 >= LIFT * expected)
        devoted[devoted] = pdtrc(self.tie_pairs[devoted] - 2, expected[devoted]) < BY_CHANCE
        friendly = self.tie_favourable >= FRIENDLY * self.tie_decided
        return (self.own_account | devoted) & friendly & ~platform.vouched_for[requester]

    @cached_property
    def inside_approvals(self) -> np.ndarray:
        """For each worker. Passers-by count only as far as they are unusual on this platform."""
        unusual = 1 - min(self.platform.passing_odds, 1) * self.platform.passing[self.tie_requester]
        return self.by_worker(self.favourable * (self.insider * unusual)[self.tie_of_pair])

    @cached_property
    def closedness(self) -> np.ndarray:
        """For each group."""
        return ratio(self.of_members(self.inside_approvals), self.by_group(self.tie_decided))


class Scale(NamedTuple):
    groups: Groups
    cores: Groups  # the closest of their members, under the same numbers


def closed_groups(dealings: Dealings) -> Iterator[Scale]:
    """The closed groups at each level of the communities, from fine to coarse."""
    for community in communities(dealings.approvals):
        yield around(dealings, community)


def around(dealings: Dealings, seed: np.ndarray) -> Scale:
    """The closed groups that these rough ones lead to, and their cores.

    Workers follow the insiders, and the loosely tied leave. The cores are tested too, as a ring can hide behind the
    good records of real workers whom it also approves.
    """
    groups = Groups(dealings, _followers(Groups(dealings, seed)))
    workers, fitness = groups.platform.tallies["worker"], groups.platform.fitness
    inside = groups.insider[groups.tie_of_pair] * groups.favourable
    member = (groups.inside_approvals >= MEMBER * workers.decided) & (
        workers.favourable >= FRIENDLY * workers.decided
    )
    member &= groups.by_worker(np.ceil(inside)) > 1  # one approval is no record
    main_body = (groups.by_group(groups.tie_pairs) >= MAIN_BODY * workers.pairs.sum()) & (
        groups.by_group(groups.insider * fitness[groups.tie_requester]) >= MAIN_BODY * fitness.sum()
    )
    member &= ~groups.spread(main_body)
    core = member & (
        groups.by_worker(groups.insider[groups.tie_of_pair] * groups.of_pairs("decided"))
        >= CORE * workers.decided
    )
    group = _renumbered(groups.group, member)
    return Scale(
        Groups(dealings, group),
        Groups(dealings, np.where(core, group, NONE), int(group.max(initial=NONE)) + 1),
    )


def _followers(groups: Groups) -> np.ndarray:
    """For each worker, the group whose insiders approve it most. A requester counts for its main group only."""
    platform, inside = groups.platform, np.flatnonzero(groups.insider)
    starts = np.searchsorted(groups.tie_requester[inside], np.arange(len(platform.fitness) + 1))
    main, _ = _favourites(starts, inside, groups.tie_favourable[inside], groups.tie_group, groups.count)
    received = groups.dealings.approvals_received
    group, approvals = _favourites(received.indptr, received.indices, received.data, main, groups.count)
    return np.where(approvals >= MEMBER * platform.tallies["worker"].decided, group, NONE)


def _renumbered(group: np.ndarray, kept: np.ndarray) -> np.ndarray:
    group = np.where(kept, group, NONE)
    used = np.bincount(group + 1)[1:] > 0
    return np.append(used.cumsum() - 1, NONE).astype(np.int32)[group]


@compiled
def _favourites(
    starts: np.ndarray, other: np.ndarray, weight: np.ndarray, group: np.ndarray, groups: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each CSR row: the `group` of its `other` ends that weighs most, or NONE, and that weight."""
    favourite, most = np.full(len(starts) - 1, NONE, np.int32), np.zeros(len(starts) - 1)
    sums = np.zeros(groups + 1)  # the last is for NONE
    for row in range(len(favourite)):
        strongest = -np.inf
        for edge in range(starts[row], starts[row + 1]):
            sums[group[other[edge]]] += weight[edge]
        for edge in range(starts[row], starts[row + 1]):
            option = group[other[edge]]
            claim = sums[option] - 1e-9 * option  # a tie goes by the group, and never by the ids
            if option != NONE and claim > strongest:
                favourite[row], most[row], strongest = option, sums[option], claim
        for edge in range(starts[row], starts[row + 1]):
            sums[group[other[edge]]] = 0
    return favourite, most


@compiled
def _ties(decisions: Decisions, group: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray, _Ties, int]:
    """For each pair of a group's worker, its place and its tie. Then the ties, and how many of them are filled in.

    The pairs come requester by requester, so a group's latest tie is the only one that a pair can join.
    """
    size = np.count_nonzero((group != NONE)[decisions.worker])
    places, tie_of_pair = np.empty(size, np.int32), np.empty(size, np.int32)
    numbers, sums = np.empty((3, size), np.int32), np.empty((2, size))
    ties = _Ties(numbers[0], numbers[1], numbers[2], sums[0], sums[1])
    latest, latest_requester, pair, count = np.empty(groups, np.int32), np.full(groups, NONE, np.int32), 0, 0
    for place in range(len(decisions.worker)):
        requester, own = decisions.requester[place], group[decisions.worker[place]]
        if own == NONE:
            continue
        if latest_requester[own] != requester:
            latest[own], latest_requester[own] = count, requester
            ties.requester[count], ties.group[count] = requester, own
            ties.pairs[count] = ties.decided[count] = ties.favourable[count] = 0
            count += 1
        tie = latest[own]
        places[pair], tie_of_pair[pair] = place, tie
        ties.pairs[tie] += 1
        ties.decided[tie] += decisions.decided[place]
        ties.favourable[tie] += decisions.favourable[place]
        pair += 1
    return places, tie_of_pair, ties, count
