"""The search for campaigns, for workers and against them.

1. Each worker's best window is sought among all its raters, its new ones, its passers-by, and those who are linked.
2. Raters who turn up in other workers' windows, beyond what their activity explains, form a pool. The search is
   repeated among them, so a campaign too slow to show by itself is found by the company that it keeps. A rater's
   ratings of a worker never count toward its being in the pool at that worker.
3. Those found are set aside and the rest is searched again, as a campaign may come in waves.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from trusttrace.analytics.detection.campaigns.excess import excess
from trusttrace.analytics.detection.campaigns.links import on_one_identifier
from trusttrace.analytics.detection.campaigns.pools import given_together, pooled
from trusttrace.analytics.detection.campaigns.ratings import DOWN, EXTREME, NEARLY, UP, Rater, Ratings
from trusttrace.analytics.detection.campaigns.windows import FEWEST, Limits, Windows, best_windows
from trusttrace.analytics.detection.findings import NO_CAMPAIGNS
from trusttrace.analytics.detection.policy import LIKELY, SLIGHT
from trusttrace.analytics.kernels.decisions import Decisions

BAR = {UP: 6.5, DOWN: 9.0}
"""The score that gives even odds. Complaints come in bursts more often than praise does."""
FIRST_SEED, SEED, ROUNDS = 2.8, 4.5, 5
"""The rough scores of the windows that a pool is learnt from, at first and then for as long as it grows."""
CREDIT = 3.0
"""The last pool is learnt from campaigns alone, so its ratings need differ less from the others'."""
WAVES = 3


def find_campaigns(
    pairs: Decisions,
    workers: int,
    uses: pd.DataFrame | None,
    copied: np.ndarray,
    cleared: np.ndarray,
    vouched_for: np.ndarray,
    silenced: np.ndarray,
) -> pd.DataFrame:
    """The ratings that may be extra, as in NO_CAMPAIGNS. `copied` and `cleared` are codes of pairs.

    `silenced` marks the requesters whose word can't be held against anyone.
    """
    if not len(pairs.grade) or pairs.grade.min() == pairs.grade.max():
        return NO_CAMPAIGNS
    linked = np.append(on_one_identifier(pairs, uses), pairs.places(copied))
    cleared = np.append(pairs.places(cleared), np.flatnonzero(vouched_for[pairs.requester]))
    found = search(Ratings(pairs, workers, linked, cleared), silenced)
    return found.assign(pair=pairs.at(found["pair"].to_numpy()).code)


def search(ratings: Ratings, silenced: np.ndarray) -> pd.DataFrame:
    """Here a `pair` is a place among those that the ratings were made of."""
    limits, counted = _limits(ratings), np.ones(len(ratings.kind), bool)
    down = _Search(ratings, DOWN, limits, counted.copy()).hits()
    # Beside a rival's low ratings, a worker's real ones would look bought.
    counted &= ~(silenced[ratings.requester] & (ratings.grade <= 50))
    counted[down.loc[down["chance"] >= LIKELY, "at"]] = False
    up = _Search(ratings, UP, limits, counted.copy()).hits()
    counted[up.loc[up["chance"] >= LIKELY, "at"]] = False
    down["discounted"] = _is_no_outcry(ratings, down, counted & ~silenced[ratings.requester])
    up = up.assign(window=up["window"] + len(ratings.kind), discounted=True)
    table = pd.concat([down.assign(side=DOWN), up.assign(side=UP)], ignore_index=True)
    return table.assign(pair=ratings.place[table["at"]]).loc[table["chance"] >= SLIGHT, list(NO_CAMPAIGNS)]


def _is_no_outcry(ratings: Ratings, hits: pd.DataFrame, heard: np.ndarray) -> pd.Series:
    """A scam's victims complain in a burst too. Those of a cheat with several accounts even look like a pool, but
    then the regulars have no good word for it from that time on."""
    windows = hits.assign(worker=ratings.worker[hits["at"]], tick=ratings.tick[hits["at"]]).groupby("window")
    worker, first = windows["worker"].min().to_numpy(), windows["tick"].min().to_numpy()
    row, at = ratings.of(worker)
    since = heard[at] & (ratings.tick[at] >= first[row])
    # Passers-by may be its own puppets, and speak for it only where they are the usual raters.
    may_praise = (ratings.kind[at] != Rater.PASSING) | (np.mean(ratings.kind == Rater.PASSING) > 0.25)
    is_content = np.bincount(row, since * np.where(ratings.grade[at] >= 50, may_praise, -2), len(worker)) > 0
    return (hits["kind"] == Rater.LINKED) | (hits["kind"] == Rater.POOLED) & is_content[windows.ngroup()]


def _limits(ratings: Ratings) -> dict[Rater, Limits]:
    """A worker's share of one class of raters is steadier than its pace."""
    anyone = Limits(
        steadiness=4.0, days=150.0, memory=ratings.memory(), opening=ratings.opening(), credit=0.0
    )
    passing = anyone._replace(days=1000.0, opening=1.0)
    tied = passing._replace(steadiness=10.0, days=np.inf)
    return dict(zip(Rater, (anyone, anyone, passing, tied, tied), strict=True))


class _Search:
    def __init__(self, ratings: Ratings, side: int, limits: dict[Rater, Limits], counted: np.ndarray) -> None:
        self._ratings, self._side, self._limits = ratings, side, limits
        self._extremes = {reach: ratings.beyond(side, reach) for reach in (EXTREME, NEARLY)}
        if np.array_equal(self._extremes[EXTREME], self._extremes[NEARLY]):
            del self._extremes[NEARLY]
        self._kind, self._counted = ratings.kind, counted
        self._pooled = np.zeros(len(counted), bool)
        self._learn_habits(np.zeros(0, int))

    def hits(self) -> pd.DataFrame:
        """The rows of `excess` for all the waves, each with its `chance`."""
        waves, count = [pd.DataFrame(columns=["window", "at", "kind"], dtype=int).assign(chance=0.0)], 0
        found = self._scan([each for each in Rater if each != Rater.POOLED])
        bar = self._bar(found["score"])
        found = self._with_pools(found, bar)
        for _ in range(WAVES):
            windows = found.assign(chance=expit(2 * (found["score"] - bar)))
            if (windows := windows[windows["chance"] >= SLIGHT]).empty:
                break
            hits = excess(self._ratings, windows, self._side, self._kind, self._counted)
            hits["chance"] = (hits["share"] * windows["chance"].to_numpy()[hits["window"]]).round(6)
            waves.append(hits.assign(window=hits["window"] + count))
            count += len(windows)
            self._counted[hits["at"]] = False
            found = self._scan(list(Rater), among=windows.loc[windows["chance"] >= 0.5, "worker"].to_numpy())
        return pd.concat(waves, ignore_index=True)

    def _with_pools(self, alone: pd.DataFrame, bar: float) -> pd.DataFrame:
        """`alone` are the best windows among the other classes."""
        together, grown = given_together(self._ratings, self._extremes[EXTREME]), 0
        suspect = np.union1d(self._suspect_ratings(alone[alone["rough"] >= FIRST_SEED]), together)
        for _ in range(ROUNDS):
            of_pool = self._scan_pool(suspect)
            of_pool = of_pool[of_pool["rough"] >= FIRST_SEED]
            if of_pool.empty and not (alone["score"] >= bar).any():
                return alone
            suspect = self._suspect_ratings(_best([alone[alone["rough"] >= SEED], of_pool]))
            if len(of_pool) <= grown:
                break
            grown = len(of_pool)
        for credit in (0, CREDIT):
            found = _best([alone, self._scan_pool(suspect, credit)])
            suspect = self._suspect_ratings(found[found["score"] >= bar])
        # More loosely, and only to tell its ratings from the others in the windows.
        self._learn_pool(pooled(self._ratings, suspect, elsewhere=1, by_chance=0.1), suspect)
        return found

    def _bar(self, scores: pd.Series) -> float:
        """Higher where the platform's ordinary bursts would pass it for one worker in 170, as low scores foretell."""
        low, high = np.histogram(scores, [2.3, 4.6, 6.9])[0]
        decay = min((high + 2) / (low + 14), 0.5)
        allowed = 0.006 * np.count_nonzero(np.diff(self._ratings.history.starts) >= 15) + 0.5
        needed = 2.3 + 2.3 * np.log(allowed * (1 - decay) / max(low, 1)) / np.log(decay)
        return float(np.clip(needed, BAR[self._side], BAR[self._side] + 2.5))

    def _learn_habits(self, suspect: np.ndarray) -> None:
        self._habits = {reach: self._ratings.habit(each, suspect) for reach, each in self._extremes.items()}

    def _suspect_ratings(self, windows: pd.DataFrame) -> np.ndarray:
        """The extra ones, and all in a pool's window. A pool that was picked by its extreme ratings alone would
        seem one-sided wherever raters give like things like ratings."""
        if windows.empty:
            return np.zeros(0, int)
        ratings, of_pool = self._ratings, windows["raters"] == Rater.POOLED
        hits = excess(ratings, windows[~of_pool], self._side, self._kind, self._counted)
        worker, first, last = windows.loc[of_pool, ["worker", "first", "last"]].to_numpy(int).T
        row, at = ratings.of(worker)
        inside = (ratings.tick[at] >= first[row]) & (ratings.tick[at] <= last[row])
        return np.append(hits.loc[hits["share"] >= 0.5, "at"], at[inside])

    def _learn_pool(self, pool: np.ndarray, suspect: np.ndarray) -> None:
        pool = pool | (self._ratings.kind == Rater.POOLED)
        self._pooled, self._kind = pool, np.maximum(self._ratings.kind, pool * np.int8(Rater.POOLED))
        if self._among(pool & self._extremes[min(self._extremes)]).size:
            self._learn_habits(suspect)

    def _scan_pool(self, suspect: np.ndarray, credit: float = 0.0) -> pd.DataFrame:
        self._learn_pool(pooled(self._ratings, suspect), suspect)
        return self._scan([Rater.POOLED], credit)

    def _among(self, chosen: np.ndarray) -> np.ndarray:
        """The workers with enough of these ratings to fill a window."""
        return np.flatnonzero(np.bincount(self._ratings.worker[chosen]) >= FEWEST)

    def _scan(
        self, classes: Sequence[Rater], credit: float = 0.0, among: np.ndarray | None = None
    ) -> pd.DataFrame:
        """Each worker's best window, with the class of its `raters` and the `reach` that counts as extreme."""
        ratings, found = self._ratings, [np.zeros((len(Windows._fields) + 3, 0))]
        for raters, (reach, extreme) in product(classes, self._extremes.items()):
            in_class = self._pooled if raters == Rater.POOLED else self._kind >= raters
            if len(workers := self._among(in_class & extreme) if among is None else among):
                states = self._counted, extreme, self._habits[reach], in_class, ratings.clock(in_class)
                best = best_windows(
                    ratings.history, workers, *states, self._limits[raters]._replace(credit=float(credit))
                )
                windows = Windows(*best)
                windows.score[:] -= 0.5 * (
                    reach == NEARLY
                )  # so that four stars are suspect only if they must be
                found.append(
                    np.vstack([best, *np.broadcast_arrays(workers, raters, reach)])[:, windows.rough > 0]
                )
        table = pd.DataFrame(np.hstack(found).T, columns=[*Windows._fields, "worker", "raters", "reach"])
        return _best([table.astype({"worker": int})])


def _best(tables: list[pd.DataFrame]) -> pd.DataFrame:
    ranked = pd.concat(tables).sort_values("score", ascending=False, kind="stable")
    return ranked.drop_duplicates("worker", ignore_index=True)
