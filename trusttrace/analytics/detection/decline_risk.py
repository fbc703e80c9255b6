"""Decline risk: the expected share of a worker's coming work that falls below the trust threshold.

    risk = sigmoid(weights . profile of the worker's history)

The weights are learnt from the network's own past: the history is cut at several points, and what followed
each cut is the label. Age is the share of all work done since, so a profile means the same at every cut.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

EXACT = 2**20
"""Terms are rounded to multiples of 1 / EXACT, so that their sums don't depend on the order of the rows."""

CUTS = np.linspace(0.4, 0.95, 12)
KNOWN_SHARE = 0.7  # a cut is labelled by the work that makes it this share of the history
HALF_LIVES = (0.02, 0.15)
PENALTY = 1.0  # on the squared weights of standardised columns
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

    @classmethod
    def of(cls, requesters: pd.Index, workers: pd.Index, same_ids: bool) -> "Parties":
        return cls(len(requesters), len(workers), requesters.get_indexer(workers) if same_ids else None)


def stride(transactions: int) -> int:
    """The sample to learn from is the history of the workers whose number this divides."""
    return max(-(-transactions // MOST_TRANSACTIONS), 1)


class DeclineModel:
    """Learnt from a sample. It then judges each worker by that worker's history alone, in any shares."""

    def __init__(self, sample: History, parties: Parties, threshold: float) -> None:
        sample = sample.rows(np.argsort(sample.time))
        self._backdrop = _Backdrop(sample, parties.requesters, threshold)
        examples = list(_examples(sample, parties, threshold))
        failed = np.concatenate([np.empty(0), *(labels for _, labels in examples)])
        self._fit = None
        if min(failed.sum(), (1 - failed).sum()) >= FEWEST_EXAMPLES:
            profiles = np.concatenate([profile for profile, _ in examples])
            self._fit = *_logistic_regression(profiles, failed), profiles.min(axis=0), profiles.max(axis=0)

    def risk(self, history: History, parties: Parties) -> np.ndarray:
        """For each worker, and NaN for one without history."""
        if self._fit is None:
            risk = self._backdrop.recent_failure_rate(history, parties.workers)
        else:
            weights, intercept, lowest, highest = self._fit
            columns = zip(weights, self._backdrop.profile(history, parties), lowest, highest, strict=True)
            # Beyond what was learnt from, a straight line is a guess.
            risk = expit(
                intercept + sum(weight * np.clip(column, *seen) for weight, column, *seen in columns)
            )
        return np.where(np.bincount(history.worker, minlength=parties.workers) > 0, risk, np.nan)


class _Backdrop:
    """What a worker is seen against: the clock, the usual outcome, and the requesters' traits."""

    def __init__(self, sample: History, requesters: int, threshold: float) -> None:
        self._times, self._threshold = sample.time, threshold
        self._usual = [
            np.rint(values * EXACT).sum() / EXACT / max(len(values), 1)
            for values in (sample.outcome, sample.outcome < threshold)
        ]
        judge, judges = sample.requester, requesters + 1  # the spare last place stands for nobody
        size, age = np.bincount(judge, minlength=judges), self._age(sample.time)
        self._tenure, newest = _span(judge, age, judges)
        habits = [_sum(judge, values, judges) / (size + 3) for values in self._departures(sample)]
        self._traits = [np.log1p(size), np.sqrt(newest), *habits]
        self._activity = [np.log1p(_sum(judge, np.exp2(-age / life), judges)) for life in HALF_LIVES]

    def _age(self, time: np.ndarray) -> np.ndarray:
        return 1 - np.searchsorted(self._times, time, side="right") / max(len(self._times), 1)

    def _departures(self, history: History) -> tuple[np.ndarray, np.ndarray]:
        return history.outcome - self._usual[0], (history.outcome < self._threshold) - self._usual[1]

    def profile(self, history: History, parties: Parties) -> Iterator[np.ndarray]:
        """Column by column, for every worker."""
        worker, requester = history.worker.astype(np.intp), history.requester.astype(np.intp)

        def total(values: np.ndarray) -> np.ndarray:
            return _sum(worker, values, parties.workers)

        count = np.bincount(worker, minlength=parties.workers)
        (better, failed), age = self._departures(history), self._age(history.time)
        oldest, newest = _span(worker, age, parties.workers)
        yield from (np.log1p(count), np.sqrt(oldest), np.sqrt(newest))
        yield from (np.log(oldest + 1e-3), np.log(newest + 1e-3), np.log(np.abs(oldest - newest) + 2e-3))
        yield np.log((count + 0.01) / (oldest + 5e-3))
        yield from (total(values) / (count + 1) for values in (better, failed, better**2))
        for half_life in HALF_LIVES:
            weight = np.exp2(-age / half_life)
            recent = total(weight)
            yield np.log1p(recent)
            yield from (total(weight * values) / (recent + 0.1) for values in (better, failed))
        yield from (total(trait[requester]) / np.maximum(count, 1) for trait in self._traits)
        yield total(np.sqrt(np.maximum(self._tenure[requester] - age, 0))) / np.maximum(count, 1)
        if parties.as_requester is not None:
            yield from (trait[parties.as_requester] for trait in (*self._traits, *self._activity))

    def recent_failure_rate(self, history: History, workers: int) -> np.ndarray:
        """What stands in where the past holds too few failures to learn from."""
        weight = np.exp2(-self._age(history.time) / HALF_LIVES[-1])
        failures = _sum(history.worker, weight * (history.outcome < self._threshold), workers)
        return (failures + self._usual[1]) / (_sum(history.worker, weight, workers) + 1)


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
        columns = _Backdrop(past, parties.requesters, threshold).profile(past, parties)
        failures = _sum(future.worker, future.outcome < threshold, parties.workers)
        yield (
            np.stack([column[both] for column in columns], 1),
            failures[both] / np.bincount(future.worker)[both],
        )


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


def _span(group: np.ndarray, age: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's oldest and newest age."""
    oldest, newest = np.zeros(groups), np.ones(groups)
    np.maximum.at(oldest, group, age)
    np.minimum.at(newest, group, age)
    return oldest, newest


def _sum(group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    return np.bincount(group, np.rint(values * EXACT), groups) / EXACT
