"""ETA²'s estimator as published (Zhang, Wu, Huang, Ji and Cao, equations 5 to 9).

An answer is normal around the truth μ with deviation s / u. From u = 1, or from the last batch's u, repeat:

    μ = Σ u²·answer / Σ u²        s² = mean of u²·(answer - μ)²        u² = N / D

N counts a worker's answers in a domain and D sums their (answer - μ)² / s². Both decay from batch to batch.

Two workers agree closely and a third does not, so the third counts for little:

>>> task, worker = np.divmod(np.arange(6), 3)
>>> value = np.array([10.0, 10.2, 14, 20.2, 20, 16])
>>> truth, _ = eta2(Votes.of(task, worker, np.arange(6)), value, batch=0 * task, decay=1)
>>> truth.round().tolist()
[10.0, 20.0]
"""

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import starts_of, total
from trusttrace.analytics.answers.encoding.votes import Votes

ROUNDS = 100
# The likelihood has no maximum: one worker's u can grow for ever. This keeps it finite.
TINY = 1e-12


def eta2(votes: Votes, value: np.ndarray, batch: np.ndarray, decay: float) -> tuple[np.ndarray, np.ndarray]:
    """Each task's truth, and each vote's term of D. A task belongs to the batch of its last answer."""
    truth, loss = np.full(votes.tasks, np.nan), np.zeros(len(value))
    last = np.zeros(votes.tasks, np.int64)
    np.maximum.at(last, votes.task, batch)
    order, starts = np.argsort(last[votes.task], kind="stable"), starts_of(last[votes.task], 0)
    count, errors = np.zeros((2, len(votes.raters.worker)))
    for rows in filter(len, np.split(order, starts[1:-1])):
        tasks, task = np.unique(votes.task[rows], return_inverse=True)
        raters, rater = np.unique(votes.raters.of_vote[rows], return_inverse=True)
        weight = votes.weight[rows]
        u_squared = ((count + TINY) / (errors + TINY))[raters]
        count, errors = decay * count, decay * errors
        count[raters] += total(rater, weight)
        for _ in range(ROUNDS):
            precision = weight * u_squared[rater]
            centre = total(task, precision * value[rows]) / total(task, precision)
            off = (value[rows] - centre[task]) ** 2
            variance = total(task, precision * off) / total(task, weight)
            loss[rows] = off / np.maximum(variance[task], np.finfo(float).tiny)
            summed = errors[raters] + total(rater, weight * loss[rows])
            before, u_squared = u_squared, np.clip(count[raters] / (summed + TINY), TINY, 1 / TINY)
            if np.allclose(before, u_squared, rtol=1e-6):
                break
        truth[tasks], errors[raters] = centre, summed
    return truth, loss
