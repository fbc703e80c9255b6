"""The platform's pairs as ratings: in the order of worker and time, with the kind of each one's rater."""

from enum import IntEnum

import numpy as np
from scipy.special import expit, logit

from trusttrace.analytics.arithmetic import ranges, ratio
from trusttrace.analytics.detection.campaigns.windows import History
from trusttrace.analytics.detection.platform import PASSER_BY
from trusttrace.analytics.kernels.blocks import arrange
from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.network.recency import DAY

UP, DOWN = 1, -1
EXTREME, NEARLY = 45, 20
"""How far a rating lies from the middle of the scale, in hundredths of it: five stars of five, and four."""
NEW_FOR = 30 * DAY
HABIT_PRIOR, WIDEST_GAP = 10, 1.2
"""The ratings that a kind's habit is worth, and how far its log-odds may lie from everyone's."""
STEADIEST = 100
"""Even where opinion never drifts, the usual share is worth no more ratings than this."""


class Rater(IntEnum):
    """As it stood at one rating. A class of raters is one of these, with all that follow it."""

    ESTABLISHED = 0
    NEW = 1
    PASSING = 2
    POOLED = 3  # it turns up in other workers' windows
    LINKED = 4  # to other raters of this worker, by an identifier or by copied text


class Ratings:
    def __init__(self, pairs: Decisions, workers: int, linked: np.ndarray, cleared: np.ndarray) -> None:
        """`linked` and `cleared` are places in `pairs`. A cleared one is never taken for an extreme."""
        time = np.nan_to_num(pairs.first_time, nan=-1)  # so undated work is all of one moment
        # Where buyers give stars, an order without any is no opinion.
        has_stars = np.bincount(pairs.worker, pairs.rated, workers) >= 0.1 * np.bincount(
            pairs.worker, None, workers
        )
        kept = np.flatnonzero(pairs.rated | pairs.refunded | ~has_stars[pairs.worker]).astype(np.int32)
        by_time = kept[np.argsort(time[kept])]
        in_order = time[by_time]
        is_next = np.diff(in_order, prepend=-np.inf) > 0
        self.times = in_order[is_next].astype(float)
        starts, _, order = arrange(pairs.worker[by_time], np.ones(len(kept), bool), workers)
        self.place, self.tick = by_time[order], (is_next.cumsum(dtype=np.int32) - 1)[order]
        self.worker, self.requester = pairs.worker[self.place], pairs.requester[self.place]
        self.history = History(starts, self.tick, self.clock(None), self.times / DAY)

        self.kind, self.activity = (
            _kinds(pairs.requester, time, linked)[self.place],
            np.bincount(self.requester),
        )
        seen = np.zeros((len(Rater), workers), bool)
        seen[self.kind, self.worker] = True
        self._seen_by = seen.sum(axis=1)
        may_be_hired = ~pairs.refunded  # a refund always counts
        may_be_hired[cleared] = False
        self.grade = pairs.grade[self.place]
        self._lean = (self.grade - 50) * may_be_hired[self.place]

    def clock(self, chosen: np.ndarray | None) -> np.ndarray:
        """How many of the chosen ratings came before each tick, and after the last."""
        ticks = self.tick if chosen is None else self.tick[chosen]
        return np.append(0.0, np.bincount(ticks, minlength=len(self.times)).cumsum())

    def beyond(self, side: int, reach: np.ndarray | int, at: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Which ratings lie at least so far from the middle, on this side."""
        return side * self._lean[at] >= reach

    def of(self, workers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each rating of these workers: its worker's position among them, and its own place."""
        return ranges(self.history.starts[workers], self.history.starts[workers + 1])

    def habit(self, extreme: np.ndarray, suspect: np.ndarray) -> np.ndarray:
        """How often each rating's rater is extreme in its other ratings, shrunk toward its kind.

        `suspect` numbers the ratings to leave out.
        """
        kinds, raters, counted = len(Rater), len(self.activity), extreme.copy()
        counted[suspect] = False
        of_kind = np.bincount(self.kind, minlength=kinds) - np.bincount(self.kind[suspect], minlength=kinds)
        yes = np.bincount(self.kind[counted], minlength=kinds)
        anyone = logit((yes.sum() + 1) / (of_kind.sum() + 2))
        # A kind that few workers see may be all hired, and is no norm for itself.
        gap = (logit((yes + 1) / (of_kind + 2)) - anyone).clip(-WIDEST_GAP, WIDEST_GAP)
        usual = expit(anyone + gap * self._seen_by / (self._seen_by + 100))
        own = (
            np.bincount(self.requester[counted], minlength=raters).astype(np.float32)[self.requester]
            - counted
        )
        count = self.activity - np.bincount(self.requester[suspect], minlength=raters) - 1 + HABIT_PRIOR
        count = count.astype(np.float32)[self.requester]
        count[suspect] += 1
        return ((own + (HABIT_PRIOR * usual).astype(np.float32)[self.kind]) / count).clip(0.005, 0.995)

    def opening(self) -> float:
        """How much faster than the rest the first third of a worker's ratings usually come, as a new film's do."""
        starts, tick, clock, _ = self.history
        long = np.flatnonzero(np.diff(starts) >= 20)
        if len(long) < 30:
            return 1.0
        first, last = starts[long], starts[long + 1] - 1
        begun, third, ended = (
            (clock[tick[at]] + clock[tick[at] + 1]) / 2 for at in (first, (2 * first + last) // 3, last)
        )
        return max(float(np.median((ended - third + 1) / (third - begun + 1))) / 2, 1.0)

    def memory(self) -> float:
        """The most ratings that a worker's usual share is worth, by how far the halves of a history differ here.

        It goes by the third quartile, which campaigns hardly move. That of chance alone is 1.32 variances.
        """
        starts = self.history.starts
        long = np.flatnonzero(np.diff(starts) >= 20)
        first, last = starts[long], starts[long + 1]
        # Ratings of one moment have no order, so they stay together.
        row, at = self.of(long)
        grade, is_early = self.grade[at].astype(float), self.tick[at] < self.tick[(first + last) // 2][row]
        early, early_sum, total, squares = (
            np.bincount(row, each, len(long)) for each in (is_early, grade * is_early, grade, grade**2)
        )
        late, count = last - first - early, last - first
        variance = squares / count - (total / count) ** 2
        gap = ratio(early_sum, early) - (total - early_sum) / late
        if (telling := (variance > 1) & (early > 0)).sum() < 30:
            return STEADIEST
        drift = gap[telling] ** 2 / variance[telling] / 1.32 - 1 / early[telling] - 1 / late[telling]
        return 1 / (1 / STEADIEST + max(float(np.quantile(drift, 0.75)), 0) / 4)


def _kinds(requester: np.ndarray, time: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """For pairs that are sorted by requester."""
    activity = np.bincount(requester)
    firsts = (activity.cumsum() - activity)[activity > 0]
    joined = np.repeat(np.minimum.reduceat(time, firsts), activity[activity > 0])
    kind = ((time - joined <= NEW_FOR) & (time >= 0)).astype(np.int8)
    kind[activity[requester] <= PASSER_BY] = Rater.PASSING
    kind[linked] = Rater.LINKED
    return kind
