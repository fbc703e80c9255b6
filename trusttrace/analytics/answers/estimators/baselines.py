"""The plain estimators, each as it is usually published: no known answers, no records, no spam check."""

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import combined, largest, quantile, total
from trusttrace.analytics.answers.encoding.votes import Consensus, Votes
from trusttrace.analytics.answers.estimators.categorical import decide, each_question
from trusttrace.analytics.answers.estimators.one_coin import TIE
from trusttrace.errors import InputError

DAWID_SKENE_ROUNDS = 100
MOST_CELLS = 50_000_000


def mean(votes: Votes, value: np.ndarray) -> np.ndarray:
    return total(votes.task, votes.weight * value, votes.tasks) / np.where(
        votes.turnout, votes.turnout, np.nan
    )


def median(votes: Votes, value: np.ndarray) -> np.ndarray:
    return quantile(votes.task, value, votes.tasks, 0.5, weight=votes.weight)


def majority(votes: Votes) -> Consensus:
    found = Consensus.blank(votes)
    option, example = combined(votes.task, votes.label)
    task = votes.task[example]
    share = total(option, votes.weight) / votes.turnout[task]
    ahead = share >= share[largest(task, share, votes.tasks)[task]] - TIE
    best = largest(task, ahead * 1.0, votes.tasks)
    best = best[best >= 0]
    found.label[task[best]], found.probability[task[best]] = votes.label[example[best]], share[best]
    found.confidence[:] = found.probability
    found.tied[:], found.right[:] = total(task, ahead, votes.tasks) > 1, share[option]
    return found


def dawid_skene(votes: Votes) -> Consensus:
    """Expectation-maximisation of a confusion matrix for each worker, from the majority vote."""
    found = Consensus.blank(votes)
    for question in each_question(votes, np.unique(votes.question[votes.task])):
        classes, workers, answers = len(question.labels), question.votes.workers, len(question.rows)
        if max(workers * classes, answers) * classes > MOST_CELLS:
            raise InputError(
                f"Dawid-Skene holds up to {MOST_CELLS:,} probabilities, and a question with {classes:,} "
                f"labels, {workers:,} workers and {answers:,} answers needs more. Leave --method out."
            )
        decide(question, _posterior(question.votes, classes), found)
    return found


def _posterior(votes: Votes, classes: int) -> np.ndarray:
    cell, cells = votes.worker * classes + votes.label, votes.workers * classes
    truth = total(votes.label * votes.tasks + votes.task, votes.weight, classes * votes.tasks)
    truth = truth.reshape(classes, -1) / votes.turnout
    for _ in range(DAWID_SKENE_ROUNDS):
        logs = np.empty_like(truth)
        for k, belief in enumerate(truth):
            counts = total(cell, votes.weight * belief[votes.task], cells).reshape(-1, classes) + 1e-10
            log_likelihood = np.log(counts / counts.sum(1, keepdims=True)).ravel()[cell]
            logs[k] = np.log(belief.mean() + 1e-10) + total(votes.task, votes.weight * log_likelihood)
        odds = np.exp(logs - logs.max(0))
        before, truth = truth, odds / odds.sum(0)
        if np.abs(truth - before).max() < 1e-5:
            break
    return truth.T
