"""Timing: workers whose approvals follow a script.

burst            most of a worker's approvals fall within one day
quick work       most of its approved work took under a tenth of the platform's usual time
quick decisions  most of its approvals were decided in a hundredth of the time that the same requesters take for others

Each sign's strength is -log(the share of comparable workers that show it), so what is common on a platform is no
evidence there. A burst goes by the time of the work and not of the decision, so a batch approved at once is none.
"""

from functools import partial

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.findings import Findings, Support, rows_where
from trusttrace.analytics.detection.rulings import Part, only
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.network.recency import DAY

FEWEST_APPROVALS = 5
SIGNS = ("burst", "quick_work", "quick_decisions")


class Scripts(Findings):
    """Only in a closed group, since workers on the open market are rated together for being on offer together."""

    kind, role = "timing", "worker"
    raising, lowering = (*SIGNS, "closedness", "evidence"), ("objections",)

    def find(self) -> pd.DataFrame:
        edges, approvals = self.scene.edges, self.scene.platform.tallies["worker"].favourable
        group = self.scene.survey.tightest("group", "workers", "closedness", "inside_rejected", "evidence")
        (seconds,) = edges.run("worker", partial(_typical, "seconds"))
        self._usual_seconds = np.median(timed) if len(timed := seconds[np.isfinite(seconds)]) else np.nan
        usual_delay = edges.run("requester", partial(_typical, "delay"))
        cases = edges.run("worker", partial(_counts, self._usual_seconds), other=usual_delay)
        counts = dict(zip(SIGNS, cases, strict=True))
        # A closed group counts about once, or a ring would make its own signs the platform's habit.
        weight = 1 / group["workers"].clip(1, 16).where(group["closedness"] > 0.75, 1).to_numpy()
        signs = {name: _unusual(cases, approvals, weight) for name, cases in counts.items()}
        return rows_where(
            (sum(sign > 0 for sign in signs.values()) > 1) & (group["closedness"].to_numpy() > 0),
            strength=sum(signs.values()),
            supports=np.where((signs["quick_work"] > 0) & (signs["burst"] > 0), Support.SPAM, Support.GREY),
            **signs,
            **{f"{name}_cases": cases for name, cases in counts.items()},
            approvals=approvals,
            group=group["group"].to_numpy(int),
            closedness=group["closedness"].to_numpy(),
            objections=np.sqrt(group["inside_rejected"].to_numpy()),
            evidence=np.arcsinh(group["evidence"].to_numpy()),
        )

    def concerns(self, row: np.ndarray, pairs: Decisions) -> np.ndarray:
        return self.scene.survey.is_insider(pairs.requester, self.rows["group"].to_numpy()[row])

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        of_all = (" of its ", (rows["approvals"], "approval"))
        return (
            only(rows["burst"] > 0, "One day holds ", rows["burst_cases"], *of_all, ", which is rare here. "),
            only(
                rows["quick_work"] > 0, "The work for ", rows["quick_work_cases"], *of_all,
                f" took under a tenth of the usual {self._usual_seconds:.0f} seconds. ",
            ),
            only(
                rows["quick_decisions"] > 0, "The decision on ", rows["quick_decisions_cases"], *of_all,
                " came in under a hundredth of the requester's usual time.",
            ),
        )  # fmt: skip

    def summary(self, rows: pd.DataFrame) -> str:
        words = "most of their approvals in one day", "work too quick to be real", "unusually quick decisions"
        common = (rows[list(SIGNS)] > 0).sum()
        return f"have {' or '.join(text for text, count in zip(words, common, strict=True) if count)}."


def _typical(column: str, block: Block) -> tuple[np.ndarray]:
    """The geometric mean of a duration over each row's pairs."""
    logs = np.log(getattr(block, column).astype(float))
    known = ~np.isnan(logs)
    return (np.exp(ratio(block.sum(np.where(known, logs, 0)), block.sum(known), np.nan)),)


def _counts(usual_seconds: float, block: Block, usual_delay: np.ndarray) -> tuple[np.ndarray, ...]:
    """The approvals that show each of SIGNS."""
    approvals, first = block.favourable, block.first_time
    return (
        _busiest_day(block, approvals * (block.last_time - first <= DAY), first),
        block.sum(approvals * (block.seconds < usual_seconds / 10)),
        block.sum(approvals * (block.delay < usual_delay[block.other] / 100)),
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


def _unusual(cases: np.ndarray, approvals: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Workers with most of their approvals among the cases, against all with at least half as many approvals.

    >>> _unusual(np.array([40, 3, 0, 0, 5]), np.array([50, 60, 70, 80, 5]), np.ones(5)).round(2)
    array([1.39, 0.  , 0.  , 0.  , 0.92])
    """
    shown = (cases >= FEWEST_APPROVALS) & (2 * cases > approvals)
    size = approvals.astype(np.int64)
    likewise, comparable = (np.bincount(size, each)[::-1].cumsum()[::-1] for each in (weight * shown, weight))
    strength, least = np.zeros(len(cases)), (size[shown] + 1) // 2
    strength[shown] = np.log(comparable[least] / likewise[least])
    return strength.round(9)
