"""True labels from one accuracy for each worker in each domain.

A vote adds log(accuracy · (labels - 1) / (1 - accuracy)) to its label. Only labels that somebody gave are
scored, so this serves free text, and questions too small to learn a confusion matrix from, all in one pass.
"""

import numpy as np
from scipy.special import expit, logit

from trusttrace.analytics.answers.encoding.grouped import combined, largest, total
from trusttrace.analytics.answers.encoding.votes import Consensus, Votes
from trusttrace.analytics.answers.estimators.confusion import PRIOR_ACCURACY

ROUNDS = 15
PRIOR_ANSWERS = 6
LOG_ODDS_PER_REPUTATION = 0.4
# Wrong answers bunch up, however many labels there are.
MOST_RIVALS = 9
TIE = 1e-9


def fit_one_coin(votes: Votes, labels: np.ndarray, into: Consensus, rows: np.ndarray) -> None:
    """Write the tasks of `votes` into a consensus, where its votes are `rows`. `labels` counts by task."""
    option, example = combined(votes.task, votes.label)
    task, label = votes.task[example], votes.label[example]
    rivals = np.clip(labels - 1, 1, MOST_RIVALS)
    unvoted = np.maximum(rivals + 1 - np.bincount(task, minlength=votes.tasks), 0)
    is_known = votes.known[task] >= 0

    def posterior(say: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        score = total(option, say)
        top = np.zeros(votes.tasks)
        np.maximum.at(top, task, score)
        odds = np.exp(score - top[task])
        chance = odds / (total(task, odds, votes.tasks) + unvoted * np.exp(-top))[task]
        return score, np.where(is_known, label == votes.known[task], chance)

    accuracy = np.full(len(option), PRIOR_ACCURACY)
    for _ in range(ROUNDS):
        say = votes.weight * np.maximum(logit(accuracy) + np.log(rivals[votes.task]), 0.05)
        score, chance = posterior(say)
        accuracy = _accuracy_elsewhere(votes, chance[option])

    best = largest(task, score, votes.tasks)
    ahead = score >= score[best[task]] - TIE
    best = largest(task, ahead * 1.0, votes.tasks)
    second = largest(task, np.where(np.arange(len(task)) == best[task], -1, score), votes.tasks)
    voted = best >= 0
    into.label[voted], into.probability[voted] = label[best[voted]], chance[best[voted]]
    into.tied[voted] = total(task, ahead, votes.tasks)[voted] > 1
    into.right[rows] = chance[option]

    rival = np.where(option == best[votes.task], second[votes.task], best[votes.task])
    own_left = chance[option] * np.exp(-say)
    holds = (rival == option) | (own_left > chance[rival] * (1 + TIE))
    known = votes.known[votes.task]
    into.others_label[rows] = np.where(known >= 0, known, np.where(holds, votes.label, label[rival]))
    share = np.where(holds, own_left, chance[rival]) / (1 - chance[option] + own_left)
    into.others_probability[rows] = np.where(known >= 0, 1, share)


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
