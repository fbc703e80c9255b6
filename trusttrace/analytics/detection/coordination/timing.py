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
    CLOSE,
    GROUP,
    IF_NOT_SAME_DAY,
    SEASON,
    WINDOW,
    Neighbours,
    same_day_and_season,
    same_day_evidence,
)
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.recency import DAY
from trusttrace.options import Role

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

    @property
    def signs(self) -> dict[str, Sign]:
        return {name: value for name, value in self._asdict().items() if isinstance(value, Sign)}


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
        alike = neighbours[role]
        # A close group counts about once, or a ring would make its own signs the platform's habit.
        weight = 1 / (1 + np.bincount(alike.account, alike.similarity >= CLOSE, len(counts.first)))
        return Timing(
            synchrony=Sign(alike.synchrony, alike.same_day),
            arrival=_arrival(alike, counts.first, weight),
            burst=_unusual(counts.busiest_day, counts.approvals, weight),
            quick_work=_unusual(counts.quick_work, counts.approvals, weight),
            quick_decisions=_unusual(counts.quick_decisions, counts.approvals, weight),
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


def _unusual(cases: np.ndarray, approvals: np.ndarray, weight: np.ndarray) -> Sign:
    """Accounts with most of their approvals among the cases, against all with at least half as many approvals.

    >>> _unusual(np.array([40, 3, 0, 0, 5]), np.array([50, 60, 70, 80, 5]), np.ones(5)).strength.round(2)
    array([1.39, 0.  , 0.  , 0.  , 0.92])
    """
    shown = (cases >= FEWEST_APPROVALS) & (2 * cases > approvals)
    size = approvals.astype(np.int64)
    likewise, comparable = (np.bincount(size, each)[::-1].cumsum()[::-1] for each in (weight * shown, weight))
    strength, least = np.zeros(len(cases)), (size[shown] + 1) // 2
    strength[shown] = np.log(comparable[least] / likewise[least])
    return Sign(strength, cases)


def _arrival(neighbours: Neighbours, first: np.ndarray, weight: np.ndarray) -> Sign:
    """The same Bayes factor as for synchrony, over the GROUP nearest neighbours."""
    dated, accounts = np.flatnonzero(~np.isnan(first)), len(first)
    dated = dated[np.argsort(first[dated])]
    same_day, season = same_day_and_season(first[dated], weight[dated])
    chance = np.ones(accounts)
    chance[dated] = (same_day + 1) / (season + SEASON / WINDOW)  # with nobody else, any day is as likely
    together = (np.abs(first[neighbours.account] - first[neighbours.neighbour]) <= WINDOW) & (
        neighbours.rank < GROUP
    )
    cases = np.bincount(neighbours.account, together, accounts)
    evidence = cases * same_day_evidence(chance) + (GROUP - cases) * IF_NOT_SAME_DAY
    # Whoever was there already seems to arrive when the data begins.
    is_new = first > np.nanmin(first, initial=np.inf) + 2 * WINDOW
    return Sign(np.maximum(evidence, 0) * is_new, cases)
