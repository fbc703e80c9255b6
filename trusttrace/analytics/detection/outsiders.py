"""What outsiders say of a closed group: do they reject its workers more than they reject others?

A ring buys a record in order to do bad work for real requesters, and they reject it. A team's outside work fares
as anyone's does. Each outsider has a habit, its rate of rejection elsewhere, and the group shifts that:

    log-odds of rejecting the group's work = log-odds of the habit + shift

The evidence is the Bayes factor of a ring, whose shift is large, against an honest group, whose shift is near 0.
Source: Kass and Raftery, "Bayes factors" (1995).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, expit, log_softmax, logit, logsumexp

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.groups import Groups

SHIFTS = np.arange(-3, 6.6, 0.25)
"""The grid over which both accounts are averaged."""
RING_SHIFT, RING_REJECTED = 1.5, 0.2
"""Outsiders reject a ring with 4.5 times their usual odds or more, and reject at least this share of its work."""
GROUP_SPREAD, WORKER_SPREAD = 0.4, 1.2
"""Honest groups differ in shift by this much, and so do honest workers, whose differences average out."""
HABIT_PRIOR = 4
"""A habit is shrunk toward the platform's by this many pairs."""
MOST_VOTES = 4
"""An outsider counts for more if it has seen more of the group's work, but only up to this."""
MOST_A_WORKER = 6
"""One worker's outsiders count as no more than this many, so one busy member can't speak for its group."""
LIFE_ELSEWHERE = 3
"""An account that deals mostly with the group is an outsider only if it has this many other workers, or is verified."""
MOST_A_MEMBER = 3.0
"""What one member's own record can say for or against its circle, in nats."""
REAL_ALIKE, RING_ALIKE = 4, 20
"""The concentrations of the beta distributions of approval rates: real workers differ more than one ring's do."""


class Own(NamedTuple):
    """What outsiders say of each worker itself, and of its circle: the members whom its own insiders approve."""

    own_evidence: np.ndarray  # the log-odds that they treat it as they treat a ring
    ring_approved: np.ndarray  # the share of that ring's work that they approve
    own_approvers: np.ndarray
    own_rejecters: np.ndarray
    earlier: np.ndarray  # the outsiders who judged it before any insider approved it
    near_evidence: np.ndarray  # these two are sums over the circle of its typical insider
    near_rejecters: np.ndarray


class Judgement(NamedTuple):
    """For each group."""

    outsiders: np.ndarray
    rejecters: np.ndarray  # outsiders who reject more than their habit
    votes: np.ndarray  # what they count for together
    rejected: np.ndarray  # the share of its work that they reject
    usual: np.ndarray  # the share that their habits predict
    evidence: np.ndarray  # the log of the Bayes factor


def judge(groups: Groups, silenced: np.ndarray) -> tuple[Judgement, Own]:
    """`silenced` marks requesters who are nobody's outsider."""
    requesters, first_time = groups.platform.tallies["requester"], groups.of_pairs("first_time")
    elsewhere = requesters.pairs[groups.tie_requester] - groups.tie_pairs
    outsider = ~groups.insider & ~silenced[groups.tie_requester]
    is_real = elsewhere >= np.where(groups.own_account, LIFE_ELSEWHERE, 1)
    outsider &= is_real | groups.platform.vouched_for[groups.tie_requester]

    rejection = 1 - groups.favourable / groups.of_pairs("decided")
    here, usual = groups.by_tie(rejection), 1 - requesters.votes.sum() / max(requesters.pairs.sum(), 1)
    others = (requesters.pairs - requesters.votes)[groups.tie_requester] - here
    habit = np.clip((others + HABIT_PRIOR * usual) / (elsewhere + HABIT_PRIOR), 0.01, 0.97)
    from_outside = outsider[groups.tie_of_pair]
    judged = groups.by_worker(from_outside)
    weight = from_outside * np.minimum(ratio(np.full(1, MOST_A_WORKER), judged), 1)[groups.worker]
    counted, judged = groups.by_tie(weight), groups.by_worker(weight)
    rejects = ratio(groups.by_tie(weight * rejection), counted)
    repeats = groups.tie_decided / groups.tie_pairs
    votes = np.minimum(np.minimum(counted, counted**0.25) * np.sqrt(repeats), MOST_VOTES)
    whole = groups.by_group(votes)
    rejected, expected = (ratio(groups.by_group(votes * share), whole) for share in (rejects, habit))

    workers = np.maximum(ratio(groups.of_members(judged) ** 2, groups.of_members(judged**2)), 1)
    sums = (
        groups.by_worker(from_outside * each)
        for each in (1 - rejection, rejection, habit[groups.tie_of_pair])
    )
    own, ring_approved = _own_evidence(groups, *sums)
    approvers, rejecters = (
        groups.by_worker(from_outside & side) for side in (rejection < 0.5, rejection >= 0.5)
    )
    ties = groups.insider[groups.tie_of_pair] & (groups.favourable > 0)

    def near(per_worker: np.ndarray) -> np.ndarray:
        of_insider = groups.by_tie(ties * per_worker[groups.worker])[groups.tie_of_pair]
        return ratio(groups.by_worker(ties * of_insider), groups.by_worker(ties))

    judgement = Judgement(
        outsiders=groups.by_group(outsider),
        rejecters=groups.by_group(outsider & (rejects > habit)),
        votes=whole,
        rejected=rejected,
        usual=expected,
        evidence=log_bayes_factor(whole, rejected, expected, workers),
    )
    joined = np.full(len(own), np.nan, np.float32)
    np.fmin.at(joined, groups.worker[ties], first_time[ties])
    earlier = groups.by_worker(from_outside & (first_time < joined[groups.worker]))
    clipped = own.clip(-MOST_A_MEMBER, MOST_A_MEMBER)
    return judgement, Own(
        own, ring_approved, approvers, rejecters, earlier, near(clipped) - clipped, near(rejecters)
    )


def _own_evidence(
    groups: Groups, approvals: np.ndarray, rejections: np.ndarray, habits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each worker, the log-odds that outsiders treat it as its group's ring, and not as a real worker.

    A group may hold both. How often outsiders approve the ring's work is fitted with that, by expectation-maximisation.
    """
    judged, own = np.flatnonzero(approvals + rejections), np.zeros(len(approvals))
    group, yes, no = groups.group[judged], approvals[judged], rejections[judged]
    usual = habits[judged] / (yes + no)

    def log_likelihood(approved: np.ndarray, alike: float) -> np.ndarray:
        good, bad = alike * approved, alike * (1 - approved)
        return betaln(good + yes, bad + no) - betaln(good, bad)

    as_real, of_ring = log_likelihood(1 - usual, REAL_ALIKE), np.ones(len(judged))
    for _ in range(8):
        approved = np.bincount(group, of_ring * yes / (yes + no), groups.count) + 0.1
        approved /= np.bincount(group, of_ring, groups.count) + 1
        own[judged] = log_likelihood(approved[group], RING_ALIKE) - as_real
        of_ring = expit(own[judged])
    return own, groups.spread(approved)


def _log_ratio(shift: np.ndarray, habit: np.ndarray, rejects: np.ndarray) -> np.ndarray:
    """How much likelier a share of rejections is under this shift than under none."""
    return shift * rejects - np.log1p(habit * np.expm1(shift))


def observed_shift(rejected: np.ndarray, usual: np.ndarray) -> np.ndarray:
    return logit(np.clip(rejected, 1e-3, 1 - 1e-3)) - logit(np.clip(usual, 1e-3, 1 - 1e-3))


def log_bayes_factor(
    votes: np.ndarray, rejected: np.ndarray, usual: np.ndarray, workers: np.ndarray
) -> np.ndarray:
    """For a ring against an honest group. `workers` is how many of each group's were judged, in effect.

    Ten outsiders who reject a tenth of other work reject all of one group's, and a tenth of another's:

    >>> ten = np.array([10, 10])
    >>> log_bayes_factor(ten, np.array([1, 0.1]), np.array([0.1, 0.1]), ten).round()
    array([14., -4.])
    """
    likelihood = votes[:, None] * _log_ratio(SHIFTS, usual[:, None], rejected[:, None])
    variance = GROUP_SPREAD**2 + WORKER_SPREAD**2 / workers
    honest = logsumexp(likelihood + log_softmax(-(SHIFTS**2) / 2 / variance[:, None], axis=1), axis=1)
    ring = (SHIFTS >= RING_SHIFT) & (observed_shift(np.array(RING_REJECTED), usual)[:, None] <= SHIFTS)
    return logsumexp(likelihood, axis=1, b=ring / ring.sum(axis=1, keepdims=True)) - honest
