"""The search for campaigns in work that no run has seen: one worker at a time, beside the pace that the run knew.

Pools and stock phrases take the whole platform to learn. So the pool is that of the run, and texts wait for the next.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.campaigns.links import on_one_identifier
from trusttrace.analytics.detection.campaigns.ratings import DOWN, EXTREME, NEARLY, UP, Rater, Ratings
from trusttrace.analytics.detection.campaigns.search import search
from trusttrace.analytics.detection.campaigns.windows import FEWEST
from trusttrace.analytics.detection.findings import NO_CAMPAIGNS
from trusttrace.analytics.detection.platform import PASSER_BY
from trusttrace.analytics.detection.policy import LIKELY
from trusttrace.analytics.detection.score_model import ScoreModel
from trusttrace.analytics.kernels.decisions import Decisions, pair_code
from trusttrace.analytics.network.bipartite import Transactions
from trusttrace.analytics.network.recency import DAY

Uses = Callable[[pd.Index], pd.DataFrame]
"""Gives these requesters' identifiers: `id`, `kind`, `identifier`, and its count of `holders`."""


def recent_campaigns(
    work: Transactions, unseen: np.ndarray, requesters: pd.DataFrame, model: ScoreModel, uses: Uses | None
) -> pd.DataFrame:
    """As NO_CAMPAIGNS, for the pairs with `unseen` work, and with the numbers of their `requester` and `worker`."""
    pairs, found = Decisions.of(vars(work.network())), [NO_CAMPAIGNS.assign(requester=0, worker=0)]
    is_new = np.isin(pairs.code, pair_code(work.requester[unseen], work.worker[unseen]))
    for worker in _one_sided(pairs, is_new, len(work.workers)):
        places = np.flatnonzero(pairs.worker == worker)
        own, raters = pairs.at(places), requesters.iloc[pairs.requester[places]]
        own = own._replace(requester=np.arange(len(places), dtype=np.int32), worker=np.zeros_like(own.worker))
        ratings = _OfOneWorker(own, is_new[places], raters, model, uses)
        if len(ratings.kind) >= FEWEST:
            hits = search(ratings, (raters["verdict"] == "spam").to_numpy())
            at = places[hits["pair"]]
            found.append(hits.assign(requester=pairs.requester[at], worker=worker)[is_new[at]])
    return pd.concat(found, ignore_index=True).astype({"requester": np.int64, "worker": np.int64})


def _one_sided(pairs: Decisions, is_new: np.ndarray, workers: int) -> np.ndarray:
    """Those worth a search: their new ratings are extreme more often than the others, by two standard deviations."""
    new, old = (np.bincount(pairs.worker, each, workers) for each in (is_new, ~is_new))
    chosen = np.zeros(workers, bool)
    for side, reach in ((UP, EXTREME), (UP, NEARLY), (DOWN, EXTREME), (DOWN, NEARLY)):
        is_extreme = side * (pairs.grade - 50) >= reach
        count, before = (np.bincount(pairs.worker, is_extreme & each, workers) for each in (is_new, ~is_new))
        usual = (before + 1) / (old + 2)
        chosen |= (count >= FEWEST) & (count - new * usual >= 2 * np.sqrt(new * usual * (1 - usual)))
    return np.flatnonzero(chosen & (old > 0))


@lru_cache(1)
def _arrangers(model: ScoreModel) -> pd.Index:
    """The requesters with any work that is likely arranged."""
    return pd.Index(model.arranged.loc[model.arranged["arranged"] >= LIKELY, "requester"].unique())


@lru_cache(1)
def _passing_share(model: ScoreModel) -> float:
    """That of the pairs whose requester is a passer-by."""
    pairs = model.requesters["pairs"]
    return (pairs[pairs <= PASSER_BY].sum() + 1) / (pairs.sum() + 2)


class _OfOneWorker(Ratings):
    def __init__(
        self, pairs: Decisions, is_new: np.ndarray, raters: pd.DataFrame, model: ScoreModel, uses: Uses | None
    ) -> None:
        self._model, self._since = model, np.fmin.reduce(pairs.first_time[is_new])
        super().__init__(pairs, 1, np.zeros(0, int), np.flatnonzero(raters["label"] == "honest"))
        kind = np.where(raters["pairs"] <= PASSER_BY, Rater.PASSING, Rater.ESTABLISHED).astype(np.int8)
        kind[is_new & raters.index.isin(_arrangers(model))] = Rater.POOLED
        if uses:
            own = uses(raters.index)
            own = own.assign(role="requester", number=raters.index.get_indexer(own["id"]))
            kind[on_one_identifier(pairs, own)] = Rater.LINKED
        self.kind = kind[self.place]

    def clock(self, chosen: np.ndarray | None) -> np.ndarray:
        """Its own ratings, and the platform's by those kinds of rater."""
        if chosen is None:
            self._platform = self._platform_clock()
            return super().clock(None) + self._platform
        passing = _passing_share(self._model)
        shares = np.array([1 - passing, 0, passing, 0, 0])
        return super().clock(chosen) + self._platform * shares[np.unique(self.kind[chosen])].sum()

    def _platform_clock(self) -> np.ndarray:
        """Half-way between each two ticks. After the run, the pace of its last month holds during the new work."""
        assert self._model.window
        days, total = self._model.window.timeline.plausible_days, self._model.requesters["pairs"].sum()
        if days.empty:
            return np.append(0, np.full(len(self.times), total))
        count, newest = days["count"].to_numpy(float), days["latest"].iloc[-1]
        undated = max(total - count.sum(), 0)
        scale = (total - undated) / count.sum()  # from transactions to pairs
        pace = count[days["latest"] > newest - 30 * DAY].sum() / np.clip(
            newest - days["earliest"].iloc[0], DAY, 30 * DAY
        )
        ends = days[["earliest", "latest"]].to_numpy().ravel()
        through = np.interp(
            self.times, ends, np.column_stack([count.cumsum() - count, count.cumsum()]).ravel()
        )
        through = undated + scale * (through + pace * (self.times - np.fmax(newest, self._since)).clip(0))
        return np.concatenate(
            [through[:1] * (self.times[:1] >= 0), (through[:-1] + through[1:]) / 2, through[-1:]]
        )
