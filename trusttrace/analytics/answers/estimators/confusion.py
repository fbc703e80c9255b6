"""True labels of one question, from a confusion matrix for each worker in each domain.

A matrix is Dirichlet around what is expected of that worker,

    expected[k, l] ∝ crowd[k, l] ** skill · exp(leaning[l]),

so a newcomer is taken for the crowd, and a worker with a long record for that record. Each vote is weighed
by a matrix that leaves its own task out, which keeps a worker from vouching for itself.
"""

from dataclasses import dataclass

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import starts_of, total
from trusttrace.analytics.answers.encoding.votes import Votes
from trusttrace.analytics.answers.estimators.random_effects import RandomEffects
from trusttrace.analytics.kernels.compiled import compiled

ROUNDS = 20
SETTLED = 1e-4
PRIOR_ACCURACY = 0.75
SKILL_PER_REPUTATION = 0.2
STRENGTHS = 2.0 ** np.arange(1, 9)
SAMPLED_VOTES = 10_000
# The crowd's matrix counts a worker as this many answers at most, so that it isn't one busy worker's.
FULL_SAY = 200


@dataclass
class Beliefs:
    truth: np.ndarray  # task, label
    others_label: np.ndarray  # by vote
    others_probability: np.ndarray  # by vote


def fit_confusion(votes: Votes, classes: int, rounds: int) -> Beliefs:
    """`votes` holds one question, with tasks, workers and labels numbered from 0."""
    rater, worker_of = votes.raters
    starts, teaches = starts_of(votes.task, votes.tasks), votes.checked
    truth = total(votes.task * classes + votes.label, votes.weight, votes.tasks * classes).reshape(
        -1, classes
    )
    truth /= truth.sum(1, keepdims=True)
    truth[votes.known >= 0] = np.eye(classes)[votes.known[votes.known >= 0]]
    beliefs = Beliefs(truth, np.zeros(len(rater), np.int64), np.zeros(len(rater)))
    habits, strength = _Habits(votes, worker_of, classes), 16.0
    settled = False
    for round_ in range(rounds):
        last = settled or round_ == rounds - 1
        counts = np.zeros((len(worker_of), classes, classes))
        _tally(votes.task, rater, votes.label, votes.weight, teaches, truth, counts)
        expected = habits.refitted(counts)
        if round_ % 5 == 4:
            strength = _likeliest_strength(votes, truth, counts, expected)
        counts += strength * expected
        base_rate = teaches @ truth + 1
        moved = _sweep(
            starts, rater, votes.label, votes.weight, teaches, votes.known, base_rate / base_rate.sum(),
            counts, counts.sum(2), truth, beliefs.others_label, beliefs.others_probability, last,
        )  # fmt: skip
        if last:
            break
        settled = round_ >= 5 and moved < SETTLED * votes.tasks
    return beliefs


class _Habits:
    """Each worker's skill and leaning, moved one Newton step a round."""

    def __init__(self, votes: Votes, worker_of: np.ndarray, classes: int) -> None:
        self.worker_of, self.workers = worker_of, votes.workers
        self.cell = (worker_of[:, None] * classes + np.arange(classes)).ravel()
        self.start = 1 + SKILL_PER_REPUTATION * votes.reputation
        self.skill = RandomEffects(votes.workers, spread=0.5)
        self.in_domain = RandomEffects(len(worker_of), spread=0.3)
        self.leaning = RandomEffects(votes.workers * classes, spread=0.5)
        wrong = (1 - PRIOR_ACCURACY) / (classes - 1)
        self.prior = 2 * classes * np.where(np.eye(classes), PRIOR_ACCURACY, wrong)

    def refitted(self, counts: np.ndarray) -> np.ndarray:
        """The expected matrices, by rater, truth and label."""
        seen = np.einsum("rkl->rk", counts)
        crowd = np.einsum("r,rkl->kl", 1 / (1 + seen.sum(1) / FULL_SAY), counts) + self.prior
        logs = np.log(crowd / crowd.sum(1, keepdims=True))
        slope, curve = self._skill_terms(counts, seen, logs)
        self.skill.step(
            total(self.worker_of, slope, self.workers), total(self.worker_of, curve, self.workers)
        )
        if len(self.worker_of) > self.workers:
            self.in_domain.step(*self._skill_terms(counts, seen, logs))
        expected = self._expected(logs)
        due = seen[:, :, None] * expected
        slope, curve = np.einsum("rkl->rl", counts - due), np.einsum("rkl,rkl->rl", due, 1 - expected)
        size = len(self.leaning.value)
        # All labels move at once, and each move takes from the others, so go half way.
        self.leaning.step(total(self.cell, slope.ravel(), size), total(self.cell, curve.ravel(), size), 0.5)
        return self._expected(logs)

    def _expected(self, logs: np.ndarray) -> np.ndarray:
        skill = (self.start + self.skill.value)[self.worker_of] + self.in_domain.value
        leaning = self.leaning.value.reshape(self.workers, 1, -1)[self.worker_of]
        odds = np.exp(skill[:, None, None] * logs + leaning)
        return odds / np.einsum("rkl->rk", odds)[:, :, None]

    def _skill_terms(
        self, counts: np.ndarray, seen: np.ndarray, logs: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        expected = self._expected(logs)
        mean, square = (np.einsum("rkl,kl->rk", expected, power) for power in (logs, logs**2))
        slope = np.einsum("rkl,kl->r", counts, logs) - np.einsum("rk,rk->r", seen, mean)
        return slope, np.einsum("rk,rk->r", seen, np.maximum(square - mean**2, 0))


def _likeliest_strength(votes: Votes, truth: np.ndarray, counts: np.ndarray, expected: np.ndarray) -> float:
    """How many answers the expectation is worth: the figure that best predicts left-out votes."""
    rows = np.flatnonzero(votes.checked[votes.task])
    rows = rows[:: 1 + len(rows) // SAMPLED_VOTES]
    rater, label, belief = votes.raters.of_vote[rows], votes.label[rows], truth[votes.task[rows]]
    own = votes.weight[rows, None] * belief
    same, seen = np.maximum(counts[rater, :, label] - own, 0), np.maximum(counts.sum(2)[rater] - own, 0)
    usual = expected[rater, :, label]
    fits = [(belief * np.log((same + each * usual + 1e-12) / (seen + each))).sum() for each in STRENGTHS]
    return float(STRENGTHS[np.argmax(fits)])


@compiled
def _tally(
    task: np.ndarray,
    rater: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray,
    teaches: np.ndarray,
    truth: np.ndarray,
    counts: np.ndarray,
) -> None:
    for vote in range(len(task)):
        on, who, said, say = task[vote], rater[vote], label[vote], weight[vote]
        if teaches[on]:
            for k in range(truth.shape[1]):
                counts[who, k, said] += say * truth[on, k]


@compiled
def _sweep(
    starts: np.ndarray,
    rater: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray,
    teaches: np.ndarray,
    known: np.ndarray,
    base_rate: np.ndarray,
    counts: np.ndarray,
    seen: np.ndarray,
    truth: np.ndarray,
    others_label: np.ndarray,
    others_probability: np.ndarray,
    with_others: bool,
) -> float:
    """Update `truth` in place, and return how far it moved."""
    classes, longest, moved = len(base_rate), 0, 0.0
    for task in range(len(known)):
        longest = max(longest, starts[task + 1] - starts[task])
    says, odds = np.empty((longest, classes)), np.empty(classes)
    for task in range(len(known)):
        first, last = starts[task], starts[task + 1]
        for k in range(classes):
            odds[k] = base_rate[k] if known[task] < 0 else 1.0 * (k == known[task])
        # A loop with nothing to wait for lets the processor fetch all the task's matrices at once.
        for vote in range(first, last):
            who, said, taught = rater[vote], label[vote], weight[vote] * teaches[task]
            for k in range(classes):
                own = taught * truth[task, k]
                says[vote - first, k] = max((counts[who, k, said] - own) / (seen[who, k] - own), 1e-6)
        for vote in range(first, last):
            mass = 0.0
            if weight[vote] != 1:
                for k in range(classes):
                    says[vote - first, k] **= weight[vote]
            for k in range(classes):
                odds[k] *= says[vote - first, k]
                mass += odds[k]
            if mass < 1e-30 or vote == last - 1:
                for k in range(classes):
                    odds[k] = max(odds[k] / mass, 1e-250)
        for k in range(classes):
            moved += abs(odds[k] - truth[task, k])
            truth[task, k] = odds[k]
        for vote in range(first, last if with_others else first):
            mass, best = 0.0, 0.0
            for k in range(classes):
                without = odds[k] / says[vote - first, k]
                mass += without
                if without > best:
                    best, others_label[vote] = without, k
            others_probability[vote] = best / mass
    return moved
