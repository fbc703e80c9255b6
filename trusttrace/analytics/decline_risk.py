"""Decline risk: the expected share of a worker's coming work that falls below the trust threshold.

    risk = sigmoid(weights . profile of the worker's history)

The weights are learnt from the network's own past: the history is cut at several points, and what followed
each cut is the label. Age is the share of all work done since, so a profile means the same at every cut.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

EXACT = 2**20
"""Terms are rounded to multiples of 1 / EXACT, so that their sums don't depend on the order of the rows."""

CUTS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
KNOWN_SHARE = 0.7  # a cut is labelled by the work that makes it this share of the history
HALF_LIVES = (0.02, 0.15)
PENALTY = 20.0  # on the squared weights of standardised columns
FEWEST_EXAMPLES = 30  # of each class
MOST_TRANSACTIONS = 300_000  # to learn from


class History(NamedTuple):
    """Dated, decided transactions."""

    requester: np.ndarray
    worker: np.ndarray
    outcome: np.ndarray
    time: np.ndarray  # Unix seconds

    def rows(self, which: np.ndarray | slice) -> "History":
        return History(*(column[which] for column in self))


class Parties(NamedTuple):
    requesters: int
    workers: int
    as_requester: np.ndarray | None  # under same ids, each worker's number as a requester, or -1


def decline_risk(history: History, parties: Parties, threshold: float) -> np.ndarray:
    """The risk for each worker, and NaN for one without history."""
    history = history.rows(np.argsort(history.time))
    sample = history.rows(history.worker % -(-len(history.time) // MOST_TRANSACTIONS) == 0)
    examples = list(_examples(sample, parties, threshold))
    declined = np.concatenate([np.empty(0), *(labels for _, labels in examples)])
    if min(declined.sum(), (1 - declined).sum()) < FEWEST_EXAMPLES:
        risk = _recent_failure_rate(history, parties.workers, threshold)
    else:
        profiles = np.concatenate([profile for profile, _ in examples])
        weights, intercept = _logistic_regression(profiles, declined)
        # Beyond what was learnt from, a straight line is a guess.
        ranges = zip(profiles.min(axis=0), profiles.max(axis=0), strict=True)
        columns = zip(weights, _profile(history, sample, parties, threshold), ranges, strict=True)
        risk = expit(intercept + sum(weight * np.clip(column, *seen) for weight, column, seen in columns))
    return np.where(np.bincount(history.worker, minlength=parties.workers) > 0, risk, np.nan)


def _examples(
    history: History, parties: Parties, threshold: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each cut, the profiles of those who worked before and after it, and the share that then failed."""
    size = len(history.time)
    for share in CUTS if size else ():
        moments = history.time[[int(share * size), min(int(share / KNOWN_SHARE * size), size - 1)]]
        cut, end = np.searchsorted(history.time, moments, side="right")
        past, future = history.rows(slice(cut)), history.rows(slice(cut, end))
        both = np.intersect1d(past.worker, future.worker)
        profiles = np.stack([column[both] for column in _profile(past, past, parties, threshold)], axis=1)
        failures = _sum(future.worker, future.outcome < threshold, parties.workers)
        yield profiles, failures[both] / np.bincount(future.worker)[both]


def _profile(history: History, sample: History, parties: Parties, threshold: float) -> Iterator[np.ndarray]:
    """Column by column, for every worker. Requesters are described from `sample`, as in learning."""
    worker, workers = history.worker.astype(np.intp), parties.workers
    count = np.bincount(worker, minlength=workers)
    better, failed = _centred(history.outcome), _centred(history.outcome < threshold)
    age = _age(history.time)
    oldest, newest = _span(worker, age, workers)
    yield from (
        np.log1p(count),
        np.sqrt(oldest),
        np.sqrt(newest),
        np.log(oldest + 1e-3),
        np.log(newest + 1e-3),
    )
    yield from (np.log(np.abs(oldest - newest) + 2e-3), np.log((count + 0.01) / (oldest + 5e-3)))
    for values in (better, failed, better**2):
        yield _sum(worker, values, workers) / (count + 1)
    for half_life in HALF_LIVES:
        weight = np.exp2(-age / half_life)
        recent = _sum(worker, weight, workers)
        yield np.log1p(recent)
        for values in (better, failed):
            yield _sum(worker, weight * values, workers) / (recent + 0.1)

    def mean(values: np.ndarray) -> np.ndarray:
        return _sum(worker, values, workers) / np.maximum(count, 1)

    judge, judges = sample.requester, parties.requesters + 1  # the spare last place stands for nobody
    size, judged_age = np.bincount(judge, minlength=judges), _age(sample.time)
    first, last = _span(judge, judged_age, judges)
    habits = [
        _sum(judge, _centred(x), judges) / (size + 3) for x in (sample.outcome, sample.outcome < threshold)
    ]
    traits = [np.log1p(size), np.sqrt(last), *habits]
    requester = history.requester.astype(np.intp)
    for trait in traits:
        yield mean(trait[requester])
    yield mean(np.sqrt(np.maximum(first[requester] - age, 0)))  # how established they were at the time
    if parties.as_requester is not None:
        activity = [np.log1p(_sum(judge, np.exp2(-judged_age / life), judges)) for life in HALF_LIVES]
        for trait in (*traits, *activity):
            yield trait[parties.as_requester]


def _logistic_regression(rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights and intercept, by Newton's method. Labels may be fractions."""
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    design = np.column_stack([(rows - centre) / spread, np.ones(len(rows))])
    penalty = np.append(np.full(rows.shape[1], PENALTY), 1e-3)
    weights = np.zeros(design.shape[1])
    for _ in range(30):
        chance = expit(design @ weights)
        curvature = (design.T * (chance * (1 - chance))) @ design + np.diag(penalty)
        step = np.linalg.solve(curvature, design.T @ (labels - chance) - penalty * weights)
        weights += step / max(1.0, np.abs(step).max())  # a full step can overshoot
        if np.abs(step).max() < 1e-7:
            break
    return weights[:-1] / spread, weights[-1] - centre @ (weights[:-1] / spread)


def _recent_failure_rate(history: History, workers: int, threshold: float) -> np.ndarray:
    """What stands in where the past holds too few declines to learn from."""
    weight = np.exp2(-_age(history.time) / HALF_LIVES[-1])
    failed = history.outcome < threshold
    failures, total = (_sum(history.worker, values, workers) for values in (weight * failed, weight))
    return (failures + failed.mean()) / (total + 1)


def _age(time: np.ndarray) -> np.ndarray:
    """For sorted times, the share of them that are later."""
    ends = np.append(np.flatnonzero(np.diff(time)) + 1, len(time))
    return np.repeat(1 - ends / len(time), np.diff(ends, prepend=0))


def _span(group: np.ndarray, age: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's oldest and newest age."""
    oldest, newest = np.zeros(groups), np.ones(groups)
    np.maximum.at(oldest, group, age)
    np.minimum.at(newest, group, age)
    return oldest, newest


def _centred(values: np.ndarray) -> np.ndarray:
    return values - np.rint(values * EXACT).mean() / EXACT


def _sum(group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    return np.bincount(group, np.rint(values * EXACT), groups) / EXACT
