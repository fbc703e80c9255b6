"""Answers as arrays, in an order that does not depend on the order of the rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trusttrace.analytics.answers.grouped import combined, total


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
    standing: np.ndarray  # by worker: the past record, from -2 (poor) to 2, and 0 without one

    @property
    def tasks(self) -> int:
        return len(self.question)

    @property
    def workers(self) -> int:
        return len(self.standing)

    @cached_property
    def voices(self) -> np.ndarray:
        return total(self.task, self.weight, self.tasks)

    @cached_property
    def checked(self) -> np.ndarray:
        """By task: whether an answer can be held against anything, be it another or the known one."""
        return (self.voices > 1.5) | (self.known >= 0)

    @cached_property
    def raters(self) -> tuple[np.ndarray, np.ndarray]:
        """A rater is a worker in one domain. Each vote's rater, and each rater's worker."""
        rater, example = combined(self.worker, self.domain[self.task])
        return rater, self.worker[example]

    def where(self, kept: np.ndarray) -> "Votes":
        return replace(
            self,
            task=self.task[kept],
            worker=self.worker[kept],
            label=self.label[kept],
            weight=self.weight[kept],
        )

    def pooled(self, voice: np.ndarray) -> tuple["Votes", np.ndarray]:
        """Give workers with one `voice` a single vote a task. Also returns where each old vote went."""
        worker = voice[self.worker]
        key = self.task.astype(np.int64) * self.workers + worker
        order = np.lexsort((self.label, key))
        new_seat = np.diff(key[order], prepend=-1) != 0
        new_vote = new_seat | (np.diff(self.label[order], prepend=-1) != 0)
        went = np.empty(len(order), np.int64)
        went[order] = np.cumsum(new_vote) - 1
        weight, seat, rows = total(went, self.weight), np.cumsum(new_seat)[new_vote] - 1, order[new_vote]
        weight /= total(seat, weight)[seat]
        return replace(
            self, task=self.task[rows], worker=worker[rows], label=self.label[rows], weight=weight
        ), went


@dataclass(frozen=True)
class Consensus:
    """What a categorical estimator concludes."""

    label: np.ndarray  # by task; -1 without votes
    probability: np.ndarray  # by task
    tied: np.ndarray  # by task
    right: np.ndarray  # by vote: the chance that it is the truth
    others_label: np.ndarray  # by vote: the likeliest label without this vote
    others_probability: np.ndarray  # by vote

    @classmethod
    def blank(cls, votes: Votes) -> "Consensus":
        tasks, count = votes.tasks, len(votes.task)
        by_task = np.full(tasks, -1), np.full(tasks, np.nan), np.zeros(tasks, bool)
        return cls(*by_task, np.zeros(count), np.full(count, -1), np.zeros(count))
