"""The Crowdsourcing Trust Network (CTN): transactions summed into one edge for each pair.

    direct trust = approved / decided

An edge is a trust edge if its direct trust reaches the threshold, and a distrust edge otherwise. The
definitions are those of Ye's thesis on trust in crowdsourcing, which docs/glossary.md cites in full.

>>> work = pd.DataFrame({"requester": "r", "worker": ["a", "a", "b"], "outcome": [1, 0, 1]})
>>> network = Transactions.from_frame(work, APPROVAL_THRESHOLD).network()
>>> network.direct_trust, network.trusted
(array([0.5, 1. ]), array([False,  True]))
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.outcomes import REVERSED
from trusttrace.analytics.pieces import cut_groups, join_rows
from trusttrace.machine import thread_count
from trusttrace.options import Role

ROLES: tuple[Role, Role] = ("worker", "requester")

MIDDLE = 0.5
"""The outcome in the middle of a rating scale, and the trust threshold for ratings."""

APPROVAL_THRESHOLD = 0.7
"""The default trust threshold where work is approved or rejected."""

DURATIONS = ("seconds", "delay")
OPTIONAL = (*DURATIONS, "refunded", "rating", "sketch")
"""The columns that only a screen needs, and that many platforms lack."""
NUMBERS = ("outcome", "time", "reward", *OPTIONAL)
OPTIONAL_OF_PAIRS = (*OPTIONAL, "rated")

SUM_DECIMALS = 9
"""Sums are rounded to this, so that the order of the rows never reaches a result."""


def opposite(role: Role) -> Role:
    return "worker" if role == "requester" else "requester"


def direct_trust(approved: np.ndarray, decided: np.ndarray) -> np.ndarray:
    return np.round(approved / decided, SUM_DECIMALS)


def positions(column: pd.Series | pa.ChunkedArray, ids: pd.Index) -> np.ndarray:
    """`ids.get_indexer` for ids that are all there, without a Python string for each row."""
    return pc.index_in(
        pa.array(column) if isinstance(column, pd.Series) else column, pa.array(ids)
    ).to_numpy()


def sorted_ids(ids: pd.Index) -> tuple[pd.Index, np.ndarray]:
    """With their former places. `ids.sort_values` would make a Python string of each, and may keep them."""
    order = ids.array.argsort()
    return ids.take(order), order


@dataclass(frozen=True, eq=False)
class Network:
    """Pairs with decided work, sorted by requester and then worker. Ids are indexed in sorted order."""

    requesters: pd.Index
    workers: pd.Index
    threshold: float
    same_ids: bool

    # One entry for each pair. Under a half-life, the first three are sums of weights.
    requester: np.ndarray
    worker: np.ndarray
    approved: np.ndarray  # summed outcomes
    decided: np.ndarray
    favourable: np.ndarray  # transactions whose outcome is above the middle
    pay: np.ndarray  # the rewards of those
    first_time: np.ndarray  # Unix seconds; NaN if undated
    last_time: np.ndarray

    # One entry for each node, counting undecided work too.
    requester_transactions: np.ndarray
    worker_transactions: np.ndarray

    # One entry for each pair: geometric means, in seconds. NaN where it isn't known, which is the default.
    seconds: np.ndarray = field(default_factory=lambda: np.array(np.nan))  # spent on the work
    delay: np.ndarray = field(default_factory=lambda: np.array(np.nan))  # from the work to its decision

    refunded: np.ndarray = field(default_factory=lambda: np.array(0.0))  # those of `decided` that were
    rated: np.ndarray = field(default_factory=lambda: np.array(0.0))  # those that have a rating
    rating: np.ndarray = field(default_factory=lambda: np.array(0.0))  # their summed ratings
    sketch: np.ndarray = field(default_factory=lambda: np.array(np.nan))  # of one of its texts

    def __post_init__(self) -> None:
        for name in ("pay", *OPTIONAL_OF_PAIRS):  # an unknown column takes no memory
            object.__setattr__(self, name, np.broadcast_to(getattr(self, name), len(self.decided)))

    @cached_property
    def direct_trust(self) -> np.ndarray:
        return direct_trust(self.approved, self.decided)

    @cached_property
    def trusted(self) -> np.ndarray:
        return direct_trust(self.approved, self.decided) >= self.threshold


@dataclass(frozen=True, eq=False)
class Transactions:
    """One entry for each transaction, in any order. NaN stands for undecided, undated or unpriced."""

    requesters: pd.Index
    workers: pd.Index
    threshold: float
    same_ids: bool

    requester: np.ndarray
    worker: np.ndarray
    outcome: np.ndarray
    time: np.ndarray  # Unix seconds
    reward: np.ndarray
    task_type: pd.Categorical | None = None
    seconds: np.ndarray | None = None  # spent on the work
    delay: np.ndarray | None = None  # seconds from the work to its decision
    refunded: np.ndarray | None = None  # 1 for a refund or chargeback, and else NaN
    rating: np.ndarray | None = None  # on the user's scale
    sketch: np.ndarray | None = None  # of its text
    load: np.ndarray | None = None  # the number of the load that last wrote it

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, threshold: float = MIDDLE, same_ids: bool = False
    ) -> "Transactions":
        """From requester, worker, outcome, and any of time, decided_at, reward, seconds, status, rating, task_type."""
        requester, requesters = pd.factorize(frame["requester"].astype("str"), sort=True)
        worker, workers = pd.factorize(frame["worker"].astype("str"), sort=True)
        return cls(
            requesters,
            workers,
            threshold,
            same_ids,
            requester.astype(np.int32),
            worker.astype(np.int32),
            **number_columns(frame),
            task_type=pd.Categorical(frame["task_type"]) if "task_type" in frame else None,
        )

    @cached_property
    def counted(self) -> np.ndarray:
        """Which transactions are evidence: decided, and not somebody's approval of themselves."""
        decided = ~np.isnan(self.outcome)
        if not self.same_ids:
            return decided
        return decided & (self.workers.get_indexer(self.requesters)[self.requester] != self.worker)

    def network(self, weight: np.ndarray | None = None) -> Network:
        """Sum the transactions by pair. One with a weight of zero is left out altogether."""
        inside = np.ones(len(self.outcome), bool) if weight is None else weight > 0
        rows, starts = self._by_pair(np.flatnonzero(self.counted & inside))
        bounds = cut_groups(starts)

        def sums(first: int, stop: int) -> dict[str, np.ndarray]:
            return self._sums(rows[starts[first] : starts[stop]], starts[first:stop] - starts[first], weight)

        pieces = join_rows(lambda i: list(sums(*bounds[i : i + 2]).values()), bounds, thread_count())
        return Network(
            self.requesters,
            self.workers,
            self.threshold,
            self.same_ids,
            requester_transactions=np.bincount(self.requester[inside], minlength=len(self.requesters)),
            worker_transactions=np.bincount(self.worker[inside], minlength=len(self.workers)),
            **{"pay": np.array(0.0)} | dict(zip(sums(0, 0), pieces, strict=True)),
        )

    def _by_pair(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows in the order of their pairs, and where each pair starts and the last one ends."""
        pair = self.requester[rows].astype(np.int64) * len(self.workers) + self.worker[rows]
        order = np.argsort(pair)
        return rows[order], np.append(np.flatnonzero(np.diff(pair[order], prepend=-1)), len(rows))

    @cached_property
    def _is_paid(self) -> bool:
        return not np.isnan(self.reward).all()

    def _sums(self, rows: np.ndarray, starts: np.ndarray, weight: np.ndarray | None) -> dict[str, np.ndarray]:
        """The columns of Network, for the pairs that start at these places in `rows`."""
        weights = np.ones(len(rows)) if weight is None else weight[rows]
        outcome, time = self.outcome[rows], self.time[rows]
        favourable = outcome > MIDDLE

        def total(values: np.ndarray) -> np.ndarray:
            return np.round(np.add.reduceat(values, starts), SUM_DECIMALS)

        def geometric_mean(durations: np.ndarray) -> np.ndarray:
            known = durations[rows] > 0  # a zero is a placeholder, an automatic decision, or a bare date
            logs = total(np.log(durations[rows], where=known, out=np.zeros(len(rows))))
            return np.exp(ratio(logs, total(known.astype(float)), np.nan)).astype(np.float32)

        sums = {
            "requester": self.requester[rows[starts]],
            "worker": self.worker[rows[starts]],
            "approved": total(weights * outcome),
            "decided": total(weights),
            "favourable": total(weights * favourable),
            "first_time": np.fmin.reduceat(time, starts),
            "last_time": np.fmax.reduceat(time, starts),
            **{name: geometric_mean(each) for name in DURATIONS if (each := getattr(self, name)) is not None},
        }
        if self._is_paid:
            sums["pay"] = total(np.nan_to_num(self.reward[rows]) * favourable)
        if self.refunded is not None:
            sums["refunded"] = total(weights * (self.refunded[rows] == 1))
        if self.rating is not None:
            rating = self.rating[rows]
            sums["rated"] = total(weights * ~np.isnan(rating)).astype(np.float32)
            sums["rating"] = total(weights * np.nan_to_num(rating)).astype(np.float32)
        if self.sketch is not None:
            sums["sketch"] = np.fmin.reduceat(self.sketch[rows], starts)
        return sums


def number_columns(frame: pd.DataFrame) -> dict[str, Any]:
    """The numbers of Transactions from a table, as the graph would return them: times go to the millisecond."""

    def numbers(name: str) -> np.ndarray:
        if name not in frame or not (column := frame[name]).count():
            return np.broadcast_to(np.nan, len(frame))  # which takes no memory
        if column.dtype.kind == "M":
            column = (column.dt.floor("ms") - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1)
        return column.to_numpy(float)

    columns = {name: numbers(name) for name in ("outcome", "time", "reward")}
    optional = {name: numbers(name) for name in ("seconds", "rating", "sketch")}
    optional["delay"] = (numbers("decided_at") - columns["time"]).round(3)
    if "status" in frame:
        optional["refunded"] = np.where(frame["status"].isin(REVERSED), 1, np.nan)
    return columns | {name: each for name, each in optional.items() if not np.isnan(each).all()}
