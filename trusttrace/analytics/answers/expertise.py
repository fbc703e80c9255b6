"""Each worker's expertise in each domain: u = √(N / D), from ETA² (Zhang et al.), shrunk toward 1.

N counts answers and D sums their losses, both discounted by `decay` for each later batch of that worker's
work in the domain. 1 is the crowd's level. At 2 a worker's numbers are half as far off, and its labels wrong
a quarter as often.

Two workers answer the same 20 tasks, and the first one's squared errors are a quarter of the usual:

>>> task, worker = np.divmod(np.arange(40), 2)
>>> found = expertise(Votes.of(task, worker, label=task), np.where(worker == 0, 0.25, 1), 0 * task, decay=1)
>>> found.by_domain["expertise"].round(1).tolist()
[1.7, 1.0]
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.answers.encoding.grouped import combined, total
from trusttrace.analytics.answers.encoding.votes import Votes

PRIOR_ANSWERS = 3
LOG_LOSS_PER_REPUTATION = -0.4


class Expertise(NamedTuple):
    by_domain: pd.DataFrame  # worker, domain, expertise, answers
    elsewhere: np.ndarray  # by worker: what to expect in a domain that is new to it


def expertise(votes: Votes, loss: np.ndarray, batch: np.ndarray, decay: float) -> Expertise:
    """`loss` and `batch` are by vote."""
    rater, worker = votes.raters
    own_batch, example = combined(rater, batch)
    age = np.cumsum(np.bincount(rater[example]))[rater] - 1 - own_batch
    weight = votes.weight * votes.checked[votes.task] * decay**age
    count, errors = total(rater, weight, len(worker)), total(rater, weight * loss, len(worker))
    prior = PRIOR_ANSWERS * np.exp(LOG_LOSS_PER_REPUTATION * votes.reputation)
    all_count, all_errors = total(worker, count, votes.workers), total(worker, errors, votes.workers)
    elsewhere = (all_errors[worker] - errors + prior[worker]) / (all_count[worker] - count + PRIOR_ANSWERS)
    domain = np.zeros(len(worker), np.int64)
    domain[rater] = votes.domain[votes.task]
    # What a worker does in other domains says something of this one, but no more than the crowd's level does.
    level = np.sqrt((count + PRIOR_ANSWERS) / (errors + PRIOR_ANSWERS * np.sqrt(elsewhere)))
    answers = np.bincount(rater[votes.weight > 0], minlength=len(worker))
    table = {"worker": worker, "domain": domain, "expertise": level, "answers": answers}
    return Expertise(pd.DataFrame(table), ((all_count + PRIOR_ANSWERS) / (all_errors + prior)) ** 0.25)


def reputation(records: pd.DataFrame) -> np.ndarray:
    """From `approved` and `decided`: how far each record's log odds lie from the rest's, between -2 and 2."""
    approved, decided = (records[name].fillna(0).to_numpy(float) for name in ("approved", "decided"))
    usual = (approved.sum() + 1) / (decided.sum() + 2)
    rate = (approved + 10 * usual) / (decided + 10)
    return np.clip(np.log(rate / (1 - rate)) - np.log(usual / (1 - usual)), -2, 2).round(9)
