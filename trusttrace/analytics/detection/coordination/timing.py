"""Timing: five signs that an account follows a script, each against the platform's own habits.

synchrony        it meets the same partners on the same days as its neighbours; see `neighbours`
arrival          it first appeared within a day of its neighbours, against how many others did in those weeks
burst            most of its approvals fall within one day
quick work       most of its approved work took under a tenth of the platform's usual time
quick decisions  most of its approvals were decided far sooner than the same requesters decide for others

Each is in nats. The first two are log Bayes factors. For the others, the strength is -log(the share of comparable
accounts that do likewise), so what is common on a platform is no evidence there. A burst goes by the time of the
work and not of the decision, so a batch approved at once is none. Nor is a requester that approves everyone at
once quicker for anyone.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.coordination.neighbours import (
    FAITHFUL,
    WINDOW,
    Neighbours,
    chance_of_same_day,
)
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.recency import DAY
from trusttrace.options import Role

GROUP = 4
"""A sign must hold with this many neighbours, so that a household shows none."""
FEWEST_APPROVALS = 5
QUICK_WORK = 1 / 10
QUICK_DECISION = 1 / 100


class Sign(NamedTuple):
    """For each account: the strength in nats, 0 for none, and how many of its partners or approvals show it."""

    strength: np.ndarray
    cases: np.ndarray


class Timing(NamedTuple):
    synchrony: Sign  # counts partners
    arrival: Sign  # counts neighbours
    burst: Sign  # these three count approvals
    quick_work: Sign
    quick_decisions: Sign
    approvals: np.ndarray
    usual_seconds: float  # spent on a piece of work; NaN if the platform doesn't say
    first: np.ndarray  # Unix seconds; NaN if undated
    last: np.ndarray


class _Counts(NamedTuple):
    first: np.ndarray
    last: np.ndarray
    approvals: np.ndarray
    busiest_day: np.ndarray  # this and the rest count approvals
    quick_work: np.ndarray
    quick_decisions: np.ndarray


def timing(edges: Edges, neighbours: dict[Role, Neighbours]) -> dict[Role, Timing]:
    (own_seconds,) = edges.run("worker", partial(_typical, "seconds"))
    timed = np.asarray(own_seconds)[np.isfinite(own_seconds)]
    usual_seconds = float(np.median(timed)) if len(timed) else np.nan
    usual_delay = edges.run("requester", partial(_typical, "delay"))

    def of(role: Role) -> Timing:
        kernel = partial(_counts, role, usual_seconds)
        own, other = (usual_delay, ()) if role == "requester" else ((), usual_delay)
        counts = _Counts(*map(np.asarray, edges.run(role, kernel, own, other)))
        return Timing(
            synchrony=_synchrony(neighbours[role], len(counts.first)),
            arrival=_arrival(neighbours[role], counts.first),
            burst=_unusual(counts.busiest_day, counts.approvals),
            quick_work=_unusual(counts.quick_work, counts.approvals),
            quick_decisions=_unusual(counts.quick_decisions, counts.approvals),
            approvals=counts.approvals,
            usual_seconds=usual_seconds,
            first=counts.first,
            last=counts.last,
        )

    return {role: of(role) for role in neighbours}


def _typical(column: str, block: Block) -> tuple[np.ndarray]:
    """The geometric mean of a duration over each row's pairs."""
    logs = np.log(getattr(block, column).astype(float))
    known = ~np.isnan(logs)
    return (np.exp(ratio(block.sum(np.where(known, logs, 0)), block.sum(known), np.nan)),)


def _counts(role: Role, usual_seconds: float, block: Block, usual_delay: np.ndarray) -> _Counts:
    approvals, first, last = block.favourable, block.first_time, block.last_time
    usual_delay = block.spread(usual_delay) if role == "requester" else usual_delay[block.other]
    return _Counts(
        block.reduce(np.fmin, first, np.nan),
        block.reduce(np.fmax, last, np.nan),
        block.sum(approvals),
        _busiest_day(block, approvals * (last - first <= DAY), first),
        block.sum(approvals * (block.seconds < QUICK_WORK * usual_seconds)),
        block.sum(approvals * (block.delay < QUICK_DECISION * usual_delay)),
    )


def _busiest_day(block: Block, approvals: np.ndarray, first: np.ndarray) -> np.ndarray:
    """For each row, the most approvals on pairs that began within a day of each other."""
    moment = block.spread(np.arange(len(block))) << 32 | np.nan_to_num(first).astype(np.int64)
    order = np.argsort(moment)
    moment = moment[order]
    # In whole numbers, so that a row's result doesn't depend on the rows before it.
    running = np.append(0, np.rint(1e5 * approvals[order]).astype(np.int64).cumsum())
    within = running[np.searchsorted(moment, moment + int(DAY), "right")] - running[:-1]
    return block.reduce(np.maximum, within, 0) / 1e5


def _unusual(count: np.ndarray, approvals: np.ndarray) -> Sign:
    """Accounts with most of their approvals counted, against all that have at least half as many approvals.

    >>> _unusual(np.array([40, 3, 0, 0, 5]), np.array([50, 60, 70, 80, 5])).strength.round(2)
    array([1.39, 0.  , 0.  , 0.  , 0.92])
    """
    shown = (count >= FEWEST_APPROVALS) & (2 * count > approvals)
    least = approvals[shown] / 2
    likewise, comparable = (
        len(them) - np.searchsorted(np.sort(them), least) for them in (approvals[shown], approvals)
    )
    strength = np.zeros(len(count))
    strength[shown] = np.log(comparable / likewise)
    return Sign(strength, count)


def _synchrony(neighbours: Neighbours, accounts: int) -> Sign:
    """That of the GROUP-th most synchronous neighbour."""
    found = np.flatnonzero(neighbours.synchrony > 0)
    found = found[np.lexsort((-neighbours.synchrony[found], neighbours.account[found]))]
    account = neighbours.account[found]
    chosen = found[np.arange(len(found)) - np.searchsorted(account, account) == GROUP - 1]
    sums = (neighbours.synchrony, neighbours.same_day)
    return Sign(*(np.bincount(neighbours.account[chosen], each[chosen], accounts) for each in sums))


def _arrival(neighbours: Neighbours, first: np.ndarray) -> Sign:
    """The same Bayes factor as for synchrony, over the GROUP nearest neighbours."""
    dated = np.flatnonzero(~np.isnan(first))
    dated = dated[np.argsort(first[dated])]
    chance = np.ones(len(first))
    chance[dated] = chance_of_same_day(first[dated])
    account, neighbour = (
        ends[neighbours.rank < GROUP] for ends in (neighbours.account, neighbours.neighbour)
    )
    together = np.abs(first[account] - first[neighbour]) <= WINDOW
    evidence = np.bincount(account, np.log(1 - FAITHFUL + FAITHFUL * together / chance[account]), len(first))
    return Sign(np.maximum(evidence, 0), np.bincount(account, together, len(first)))
