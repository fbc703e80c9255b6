"""True labels from one accuracy for each worker in each domain: Dawid and Skene's model with one coin.

A vote adds log(accuracy · (labels - 1) / (1 - accuracy)) to its label. Only labels that somebody gave are
scored, so this serves transcriptions, and questions too small to learn a confusion matrix from, all in one pass.

Workers 0 and 1 agree on eight tasks where worker 2 differs. On the last, worker 0's word beats worker 2's:

>>> task, worker = np.divmod(np.delete(np.arange(27), 25), 3)
>>> votes = Votes.of(task, worker, label=np.where(worker < 2, 1, 0))
>>> consensus = Consensus.blank(votes)
>>> fit_one_coin(votes, np.full(9, 2), consensus, np.arange(26))
>>> consensus.label[-1].item()
1
"""

import numpy as np
from scipy.special import expit, logit

from trusttrace.analytics.answers.encoding.grouped import combined, largest, starts_of, total
from trusttrace.analytics.answers.encoding.votes import Consensus, Votes
from trusttrace.analytics.answers.estimators.calibration import ambiguous_share, confidence
from trusttrace.analytics.answers.estimators.worker_model import PRIOR_ACCURACY

ROUNDS = 15
PRIOR_ANSWERS = 6
LOG_ODDS_PER_REPUTATION = 0.4
# Wrong answers bunch up, however many labels there are.
MOST_RIVALS = 9
TIE = 1e-9
TASKS_A_BLOCK = 10_000


def fit_one_coin(votes: Votes, labels: np.ndarray, into: Consensus, rows: np.ndarray) -> None:
    """Write the tasks of `votes` into a consensus, where its votes are `rows`. `labels` counts by task."""
    option, example = combined(votes.task, votes.label)
    task, label = votes.task[example], votes.label[example]
    rivals = np.clip(labels - 1, 1, MOST_RIVALS)
    unvoted = np.maximum(rivals + 1 - np.bincount(task, minlength=votes.tasks), 0)
    is_known = votes.known[task] >= 0

    def posterior(log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        score = total(option, log_odds)
        top = np.zeros(votes.tasks)
        np.maximum.at(top, task, score)
        odds = np.exp(score - top[task])
        chance = odds / (total(task, odds, votes.tasks) + unvoted * np.exp(-top))[task]
        return score, np.where(is_known, label == votes.known[task], chance)

    accuracy = np.full(len(option), PRIOR_ACCURACY)
    for _ in range(ROUNDS):
        log_odds = votes.weight * np.maximum(logit(accuracy) + np.log(rivals[votes.task]), 0.05)
        score, chance = posterior(log_odds)
        accuracy = _accuracy_elsewhere(votes, chance[option])

    best = largest(task, score, votes.tasks)
    ahead = score >= score[best[task]] - TIE
    best = largest(task, ahead * 1.0, votes.tasks)
    second = largest(task, np.where(np.arange(len(task)) == best[task], -1, score), votes.tasks)
    voted = best >= 0
    into.label[voted], into.probability[voted] = label[best[voted]], chance[best[voted]]
    into.tied[voted] = total(task, ahead, votes.tasks)[voted] > 1
    into.right[rows] = chance[option]
    order = np.lexsort((np.where(np.arange(len(task)) == best[task], -np.inf, -score), task))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(task)) - starts_of(task, votes.tasks)[task]
    odds = np.exp(log_odds / votes.weight)
    into.confidence[voted] = _confidence(votes, rank[option], odds, chance[option], rivals)[voted]

    rival = np.where(option == best[votes.task], second[votes.task], best[votes.task])
    own_left = chance[option] * np.exp(-log_odds)
    holds = (rival == option) | (own_left > chance[rival] * (1 + TIE))
    known = votes.known[votes.task]
    into.others_label[rows] = np.where(known >= 0, known, np.where(holds, votes.label, label[rival]))
    share = np.where(holds, own_left, chance[rival]) / (1 - chance[option] + own_left)
    into.others_probability[rows] = np.where(known >= 0, 1, share)


def _confidence(
    votes: Votes, rank: np.ndarray, odds: np.ndarray, right: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """By task, in the label of rank 0. A vote is `odds` times as likely if its label is the truth."""
    found, starts = np.full(votes.tasks, np.nan), starts_of(votes.task, votes.tasks)
    checked = votes.weight * votes.checked[votes.task]
    mistakes, checked_votes = checked @ (1 - right), checked.sum()
    for first in range(0, votes.tasks, TASKS_A_BLOCK):
        block = np.arange(starts[first], starts[min(first + TASKS_A_BLOCK, votes.tasks)])
        classes_of_vote = rivals[votes.task[block]] + 1
        for classes in np.unique(classes_of_vote):
            rows = block[classes_of_vote == classes]
            tasks, task = np.unique(votes.task[rows], return_inverse=True)
            likelihood = np.where(rank[rows, None] == np.arange(classes), odds[rows, None], 1.0)
            even, best = np.full(classes, 1 / classes), np.zeros_like(tasks)
            ambiguous = ambiguous_share(mistakes, checked_votes, even)
            found[tasks] = confidence(
                starts_of(task, 0), likelihood, votes.weight[rows], even, ambiguous, best
            )
    return found


def _accuracy_elsewhere(votes: Votes, right: np.ndarray) -> np.ndarray:
    """By vote: the worker's accuracy on its other tasks, in the domain as far as there are enough."""
    weight = votes.weight * votes.checked[votes.task]
    hits = weight * right
    crowd = (hits.sum() + 2 * PRIOR_ANSWERS * PRIOR_ACCURACY) / (weight.sum() + 2 * PRIOR_ANSWERS)
    accuracy = expit(logit(crowd) + LOG_ODDS_PER_REPUTATION * votes.reputation)[votes.worker]
    rater = votes.raters.of_vote
    hits_here, weight_here = total(rater, hits)[rater], total(rater, weight)[rater]
    hits_away = total(votes.worker, hits)[votes.worker] - hits_here
    weight_away = total(votes.worker, weight)[votes.worker] - weight_here
    accuracy = (hits_away + PRIOR_ANSWERS * accuracy) / (weight_away + PRIOR_ANSWERS)
    return (hits_here - hits + PRIOR_ANSWERS * accuracy) / (weight_here - weight + PRIOR_ANSWERS)
