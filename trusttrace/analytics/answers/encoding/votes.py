"""Answers as arrays, in an order that does not depend on the order of the rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import combined, sorted_rows, total


class Raters(NamedTuple):
    """A rater is a worker in one domain."""

    of_vote: np.ndarray
    worker: np.ndarray  # by rater


@dataclass(frozen=True)
class Votes:
    """Sorted by task, worker and label. A worker's votes on one task weigh 1 together, at most."""

    task: np.ndarray
    worker: np.ndarray
    label: np.ndarray  # no two questions share a label
    weight: np.ndarray
    question: np.ndarray  # by task
    domain: np.ndarray  # by task
    known: np.ndarray  # by task: a label, or -1
    reputation: np.ndarray  # by worker: its approval record, from -2 (poor) to 2, and 0 without one

    @classmethod
    def of(cls, task: np.ndarray, worker: np.ndarray, label: np.ndarray) -> "Votes":
        """Whole votes on one question in one domain, with no known answers and no reputations."""
        one, reputation = np.zeros(task.max(initial=-1) + 1, np.int64), np.zeros(worker.max(initial=-1) + 1)
        return cls(task, worker, label, np.ones(len(task)), one, one, one - 1, reputation)

    @property
    def tasks(self) -> int:
        return len(self.question)

    @property
    def workers(self) -> int:
        return len(self.reputation)

    @cached_property
    def turnout(self) -> np.ndarray:
        """By task: the weight of its votes, which is the number of independent workers who answered it."""
        return total(self.task, self.weight, self.tasks)

    @cached_property
    def checked(self) -> np.ndarray:
        """By task: whether an answer can be held against anything, be it another or the known one."""
        return (self.turnout > 1.5) | (self.known >= 0)

    @cached_property
    def raters(self) -> Raters:
        rater, example = combined(self.worker, self.domain[self.task])
        return Raters(rater, self.worker[example])

    def where(self, kept: np.ndarray) -> "Votes":
        """The votes of a mask."""
        if kept.all():
            return self
        return replace(
            self,
            task=self.task[kept],
            worker=self.worker[kept],
            label=self.label[kept],
            weight=self.weight[kept],
        )

    def merged(self, representative: np.ndarray) -> tuple["Votes", np.ndarray]:
        """Workers with one representative share a single vote a task. Also returns each old vote's place."""
        worker = representative[self.worker]
        key = self.task.astype(np.int64) * self.workers + worker
        if (np.diff(key) > 0).all() and np.array_equal(worker, self.worker):  # there is nothing to merge
            return self, np.arange(len(key))
        order = sorted_rows(self.task, worker, self.label)
        # A ballot is all that one worker says on one task.
        new_ballot = np.diff(key[order], prepend=-1) != 0
        new_vote = new_ballot | (np.diff(self.label[order], prepend=-1) != 0)
        moved_to = np.empty(len(order), np.int64)
        moved_to[order] = np.cumsum(new_vote) - 1
        weight, ballot, rows = (
            total(moved_to, self.weight),
            np.cumsum(new_ballot)[new_vote] - 1,
            order[new_vote],
        )
        weight /= total(ballot, weight)[ballot]
        return replace(
            self, task=self.task[rows], worker=worker[rows], label=self.label[rows], weight=weight
        ), moved_to


@dataclass(frozen=True)
class Consensus:
    """What a categorical estimator concludes."""

    label: np.ndarray  # by task; -1 without votes
    probability: np.ndarray  # by task: the label's, under the estimator's own model
    confidence: np.ndarray  # by task: the same, calibrated if the estimator does that
    tied: np.ndarray  # by task
    right: np.ndarray  # by vote: the chance that it is the truth
    others_label: np.ndarray  # by vote: the likeliest label without this vote, if that was asked for
    others_probability: np.ndarray  # by vote

    @classmethod
    def blank(cls, votes: Votes) -> "Consensus":
        tasks, count = votes.tasks, len(votes.task)
        return cls(
            label=np.full(tasks, -1),
            probability=np.full(tasks, np.nan),
            confidence=np.full(tasks, np.nan),
            tied=np.zeros(tasks, bool),
            right=np.zeros(count),
            others_label=np.full(count, -1),
            others_probability=np.zeros(count),
        )
