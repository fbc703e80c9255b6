"""Early warning: a worker whose recent work is much worse than their record.

For the last 3, 5, 10, 20, ... dated transactions against all earlier ones,

    drop = mean earlier outcome - mean recent outcome
    z    = drop / sqrt(variance of all the outcomes * (1 / recent + 1 / earlier))

This is the two-sample z-test with a pooled variance. The mark needs a large drop that chance doesn't explain,
and uses nobody else's history.

>>> work = pd.DataFrame({"requester": "r", "worker": "w", "outcome": [1] * 40 + [0] * 5})
>>> early_warning(Transactions.from_frame(work.assign(time=1.7e9 + work.index)))["early_warning"].to_dict()
{'w': True}
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.decline_risk import EXACT, DeclineModel, History, Parties, stride
from trusttrace.analytics.network.bipartite import Transactions
from trusttrace.analytics.network.recency import EARLIEST, Timeline
from trusttrace.analytics.pieces import cut_groups, join_rows
from trusttrace.machine import thread_count

WINDOWS = (3, 5, 10, 20, 50, 100)
SHORTEST_RECORD = 5
SMALLEST_DROP = 0.25
SMALLEST_Z = 3.3
FORGIVEN = 2.0  # rejections, or their worth in ratings: z overrates a few slips after a spotless record


def early_warning(
    transactions: Transactions,
    as_of: float | None = None,
    timeline: Timeline | None = None,
    model: DeclineModel | None = None,
    arrivals: Mapping[int, float] | None = None,
) -> pd.DataFrame:
    """By worker: `early_warning` (the mark) and `decline_risk` (NaN without dated, decided work).

    A marked worker also has the `history` that shows it.

    For a share of the workers, pass the timeline and the model of the whole. `arrivals` are those of `Window`.
    """
    workers = transactions.workers.rename("worker")
    history = history_of(transactions, as_of, timeline)
    table = pd.DataFrame({"decline_risk": np.nan}, workers)
    if len(history.time):
        history = _in_order(history)
        parties = Parties.of(transactions.requesters, workers, transactions.same_ids)
        if model is None:
            sample = history.rows(history.worker % stride(len(history.time)) == 0)
            model = DeclineModel(sample, parties, transactions.threshold)
        (table["decline_risk"],) = _in_pieces(partial(_risk, model, parties), history, len(workers))
    if arrivals and transactions.load is not None and len(history.time) < transactions.counted.sum():
        time = (timeline or Timeline.of(transactions.time)).believed(transactions.time)
        arrived = pd.Series(transactions.load).map(arrivals).to_numpy(float)
        history = _by_arrival(transactions, time, arrived, as_of)
    (marked,) = _in_pieces(lambda own, some: [_has_turned(own, len(some))], history, len(workers))
    bounds = np.searchsorted(history.worker, np.flatnonzero(marked) + np.array([[0], [1]]))
    own = np.full(len(workers), np.nan, object)
    own[marked] = np.fromiter((history.rows(np.arange(*each)) for each in bounds.T), object)
    return table.assign(early_warning=marked, history=own)


def _in_pieces(
    compute: Callable[[History, range], list[np.ndarray]], history: History, workers: int
) -> tuple[np.ndarray, ...]:
    """`compute` gets a run of workers, and their part of the ordered history with the first one numbered 0."""
    starts = np.append(0, np.bincount(history.worker, minlength=workers).cumsum())
    bounds = cut_groups(starts)

    def piece(i: int) -> list[np.ndarray]:
        first, stop = bounds[i : i + 2]
        own = history.rows(slice(starts[first], starts[stop]))
        return compute(own._replace(worker=own.worker - first), range(first, stop))

    return join_rows(piece, bounds, thread_count())


def _risk(model: DeclineModel, parties: Parties, history: History, some: range) -> list[np.ndarray]:
    as_requester = None if parties.as_requester is None else parties.as_requester[some.start : some.stop]
    return [model.risk(history, Parties(parties.requesters, len(some), as_requester))]


def has_turned_without(history: History, requesters: np.ndarray) -> bool:
    """The mark, for one worker's `history` less these requesters' work."""
    rest = history.rows(~np.isin(history.requester, requesters))
    return bool(_has_turned(rest._replace(worker=np.zeros_like(rest.worker)), 1)[0])


def marks_by_arrival(
    transactions: Transactions, time: np.ndarray, arrived: np.ndarray, as_of: float | None
) -> np.ndarray:
    """The mark, where some work is known to have `arrived` at a time, and so needs no date to follow the rest."""
    return _has_turned(_by_arrival(transactions, time, arrived, as_of), len(transactions.workers))


def _by_arrival(
    transactions: Transactions, time: np.ndarray, arrived: np.ndarray, as_of: float | None
) -> History:
    """What came before the work that `arrived` is the worker's record, even if none of it has a date."""

    def has_any(marked: np.ndarray) -> np.ndarray:
        return np.bincount(transactions.worker, marked)[transactions.worker] > 0

    is_late = ~np.isnan(arrived)
    is_record = has_any(is_late) & ~has_any(~is_late & ~np.isnan(time))
    time = np.where(np.isnan(time), np.where(is_late, arrived, np.where(is_record, EARLIEST, np.nan)), time)
    history = History(transactions.requester, transactions.worker, transactions.outcome, time)
    history = history.rows(transactions.counted & (time <= (np.inf if as_of is None else as_of)))
    return _in_order(history)


def history_of(
    transactions: Transactions, as_of: float | None = None, timeline: Timeline | None = None
) -> History:
    """The decided work with a plausible date up to `as_of`."""
    history = History(transactions.requester, transactions.worker, transactions.outcome, transactions.time)
    if np.isnan(transactions.time).all():
        return history.rows(slice(0))
    time = (timeline or Timeline.of(transactions.time)).believed(transactions.time)
    kept = transactions.counted & (time <= (np.inf if as_of is None else as_of))
    return history if kept.all() else history.rows(kept)


def _in_order(history: History) -> History:
    return history.rows(np.argsort(_moments(history.worker, history.time)))


def _moments(worker: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Numbers that sort by worker, and then by the second."""
    return (worker.astype(np.int64) << 32) + time.astype(np.int64)


def _has_turned(history: History, workers: int) -> np.ndarray:
    moment, outcome = _moments(history.worker, history.time), history.outcome
    summed, squared = (
        np.concatenate([[0], np.rint(values * EXACT).astype(np.int64).cumsum()])
        for values in (outcome, outcome**2)
    )
    count = np.bincount(history.worker, minlength=workers)
    ends = count.cumsum()
    turned = np.zeros(workers, bool)
    for window in WINDOWS:
        who = np.flatnonzero(count >= window + SHORTEST_RECORD)
        start, end = ends[who] - count[who], ends[who]
        split = np.searchsorted(moment, moment[end - window])  # work of one moment stays together
        has_record = split - start >= SHORTEST_RECORD
        who, start, split, end = who[has_record], start[has_record], split[has_record], end[has_record]
        drop = _mean(summed, start, split) - _mean(summed, split, end)
        variance = _mean(squared, start, end) - _mean(summed, start, end) ** 2
        chance = variance * (1 / (end - split) + 1 / (split - start))
        large = (drop >= SMALLEST_DROP) & (drop * (end - split) > FORGIVEN + 1 / EXACT)
        turned[who] |= large & (drop**2 >= SMALLEST_Z**2 * chance)
    return turned


def _mean(running: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return (running[end] - running[start]) / (end - start) / EXACT
