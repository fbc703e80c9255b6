"""Decline risk: the expected share of a worker's coming work that falls below the trust threshold.

    risk = sigmoid(weights . features of the worker's history)

This is a logistic regression on the network's own past: the history is cut at several points, and each worker
gives a training example at each cut, labelled by the work that followed. A transaction's age is the share of
all work done since, so a feature means the same at every cut.

>>> history = History(np.zeros(4, int), np.array([0, 1, 0, 1]), np.array([1.0, 1, 1, 0]), np.arange(4.0))
>>> parties = Parties(requesters=1, workers=2, as_requester=None)
>>> DeclineModel(history, parties, threshold=0.5).risk(history, parties).round(2)  # too little to learn from
array([0.19, 0.6 ])
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from trusttrace.analytics.logistic import logistic_regression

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
    """How many accounts there are in each role."""

    requesters: int
    workers: int
    as_requester: np.ndarray | None  # under same ids, each worker's number as a requester, or -1

    @classmethod
    def of(cls, requesters: pd.Index, workers: pd.Index, same_ids: bool) -> "Parties":
        return cls(len(requesters), len(workers), requesters.get_indexer(workers) if same_ids else None)


def stride(transactions: int) -> int:
    """The sample to learn from is the history of the workers whose number this divides."""
    return max(-(-transactions // MOST_TRANSACTIONS), 1)


class _Fit(NamedTuple):
    weights: np.ndarray
    intercept: float
    lowest: np.ndarray  # each feature's range in the training examples
    highest: np.ndarray


class DeclineModel:
    """Learnt from a sample. It then places each worker by that worker's history alone, in any shares."""

    def __init__(self, sample: History, parties: Parties, threshold: float) -> None:
        sample = sample.rows(np.argsort(sample.time))
        self._baseline = _Baseline(sample, parties.requesters, threshold)
        examples = list(_examples(sample, parties, threshold))
        failed = np.concatenate([np.empty(0), *(labels for _, labels in examples)])
        self._fit = None
        if min(failed.sum(), (1 - failed).sum()) >= FEWEST_EXAMPLES:
            rows = np.concatenate([features for features, _ in examples])
            self._fit = _Fit(*_fitted(rows, failed), rows.min(axis=0), rows.max(axis=0))

    def risk(self, history: History, parties: Parties) -> np.ndarray:
        """For each worker, and NaN for one without history."""
        if self._fit is None:
            risk = self._baseline.recent_failure_rate(history, parties.workers)
        else:
            fit, features = self._fit, self._baseline.features(history, parties)
            columns = zip(fit.weights, features, fit.lowest, fit.highest, strict=True)
            # Beyond what was learnt from, a straight line is a guess.
            risk = expit(
                fit.intercept + sum(weight * np.clip(column, *seen) for weight, column, *seen in columns)
            )
        return np.where(np.bincount(history.worker, minlength=parties.workers) > 0, risk, np.nan)


class _Baseline:
    """What a worker is compared with: the platform's pace and mean outcome, and each requester's features."""

    def __init__(self, sample: History, requesters: int, threshold: float) -> None:
        self._times, self._threshold = sample.time, threshold
        self._mean_outcome, self._failure_rate = (
            np.rint(values * EXACT).sum() / EXACT / max(len(values), 1)
            for values in (sample.outcome, sample.outcome < threshold)
        )
        requester, places = sample.requester, requesters + 1  # the spare last place stands for nobody
        size, age = np.bincount(requester, minlength=places), self._age(sample.time)
        self._tenure, newest = _span(requester, age, places)
        habits = [_sum(requester, values, places) / (size + 3) for values in self._residuals(sample)]
        self._requester_features = [np.log1p(size), np.sqrt(newest), *habits]
        self._activity = [np.log1p(_sum(requester, np.exp2(-age / life), places)) for life in HALF_LIVES]

    def _age(self, time: np.ndarray) -> np.ndarray:
        return 1 - np.searchsorted(self._times, time, side="right") / max(len(self._times), 1)

    def _residuals(self, history: History) -> tuple[np.ndarray, np.ndarray]:
        return history.outcome - self._mean_outcome, (history.outcome < self._threshold) - self._failure_rate

    def features(self, history: History, parties: Parties) -> Iterator[np.ndarray]:
        """Column by column, for every worker: its size and age, its outcomes, and who its requesters are."""
        worker, requester = history.worker.astype(np.intp), history.requester.astype(np.intp)

        def total(values: np.ndarray) -> np.ndarray:
            return _sum(worker, values, parties.workers)

        count = np.bincount(worker, minlength=parties.workers)
        (better, failed), age = self._residuals(history), self._age(history.time)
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
        yield from (total(column[requester]) / np.maximum(count, 1) for column in self._requester_features)
        yield total(np.sqrt(np.maximum(self._tenure[requester] - age, 0))) / np.maximum(count, 1)
        if parties.as_requester is not None:
            yield from (
                column[parties.as_requester] for column in (*self._requester_features, *self._activity)
            )

    def recent_failure_rate(self, history: History, workers: int) -> np.ndarray:
        """What stands in where the past holds too few failures to learn from."""
        weight = np.exp2(-self._age(history.time) / HALF_LIVES[-1])
        failures = _sum(history.worker, weight * (history.outcome < self._threshold), workers)
        return (failures + self._failure_rate) / (_sum(history.worker, weight, workers) + 1)


def _examples(
    history: History, parties: Parties, threshold: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each cut, the features of those who worked before and after it, and the share that then failed."""
    size = len(history.time)
    for share in CUTS if size else ():
        moments = history.time[[int(share * size), min(int(share / KNOWN_SHARE * size), size - 1)]]
        cut, end = np.searchsorted(history.time, moments, side="right")
        past, future = history.rows(slice(cut)), history.rows(slice(cut, end))
        both = np.intersect1d(past.worker, future.worker)
        columns = _Baseline(past, parties.requesters, threshold).features(past, parties)
        failures = _sum(future.worker, future.outcome < threshold, parties.workers)
        yield (
            np.stack([column[both] for column in columns], 1),
            failures[both] / np.bincount(future.worker)[both],
        )


def _fitted(rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights and intercept. A label is a share: its row counts partly as a failure and partly as a success."""
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    design = np.column_stack([np.ones(len(rows)), (rows - centre) / spread])
    fitted = logistic_regression(design, labels, np.append(1e-9, np.full(rows.shape[1], PENALTY)))
    weights = fitted[1:] / spread
    return weights, fitted[0] - centre @ weights


def _span(group: np.ndarray, age: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's oldest and newest age."""
    oldest, newest = np.zeros(groups), np.ones(groups)
    np.maximum.at(oldest, group, age)
    np.minimum.at(newest, group, age)
    return oldest, newest


def _sum(group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    return np.bincount(group, np.rint(values * EXACT), groups) / EXACT
