"""The default estimator for labels: confusion matrices where a question can support them, else one coin."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.answers.encoding.grouped import combined, rows_by_group, starts_of, total
from trusttrace.analytics.answers.encoding.votes import Consensus, Votes
from trusttrace.analytics.answers.estimators.confusion import ROUNDS, fit_confusion
from trusttrace.analytics.answers.estimators.one_coin import TIE, fit_one_coin

FEWEST_TASKS = 30
TASKS_A_LABEL = 10
MOST_LABELS = 32
# Keeps the matrices' memory and time in proportion to the answers.
CELLS_A_VOTE = 20
# Later rounds move only the close calls, and those count against nobody.
ROUNDS_TO_CHECK = 5


class Question(NamedTuple):
    """One question's votes, with everything numbered from 0, and the numbers that each had before."""

    votes: Votes
    rows: np.ndarray
    tasks: np.ndarray
    labels: np.ndarray


def estimate_labels(votes: Votes, to_check_workers: bool = False) -> Consensus:
    """The spam checks need what the others say of each vote, and no calibrated confidence."""
    rounds = ROUNDS_TO_CHECK if to_check_workers else ROUNDS
    consensus = Consensus.blank(votes)
    asked, questions = votes.question[votes.task], votes.question.max(initial=-1) + 1
    labels, raters = (
        np.bincount(asked[combined(asked, code).example], minlength=questions)
        for code in (votes.label, votes.raters.of_vote)
    )
    checked = total(votes.question, votes.checked & (votes.turnout > 0), questions)
    has_enough = (
        (labels >= 2)
        & (labels <= MOST_LABELS)
        & (checked >= np.maximum(FEWEST_TASKS, TASKS_A_LABEL * labels))
    )
    has_enough &= raters * labels**2 <= CELLS_A_VOTE * np.bincount(asked, minlength=questions)
    for question in each_question(votes, np.flatnonzero(has_enough)):
        fit = fit_confusion(question.votes, len(question.labels), rounds)
        chosen = decide(question, fit.truth, consensus)
        if to_check_workers:
            others_class, consensus.others_probability[question.rows] = fit.without_each_vote()
            consensus.others_label[question.rows] = question.labels[others_class]
        else:
            consensus.confidence[question.tasks] = fit.confidence(chosen)
    if (rest := ~has_enough[asked]).any():
        fit_one_coin(votes.where(rest), labels[votes.question], consensus, np.flatnonzero(rest))
    return consensus


def each_question(votes: Votes, chosen: np.ndarray) -> Iterator[Question]:
    asked = votes.question[votes.task]
    starts = starts_of(asked, 0)
    order = rows_by_group(asked, starts)
    for question in chosen:
        rows = order[starts[question] : starts[question + 1]]
        (task, of_task), (worker, of_worker) = combined(votes.task[rows]), combined(votes.worker[rows])
        tasks, workers = votes.task[rows[of_task]], votes.worker[rows[of_worker]]
        known = votes.known[tasks]
        names = np.union1d(pd.unique(votes.label[rows]), known[known >= 0])
        part = Votes(
            task=task,
            worker=worker,
            label=np.searchsorted(names, votes.label[rows]),
            weight=votes.weight[rows],
            question=votes.question[tasks],
            domain=votes.domain[tasks],
            known=np.where(known >= 0, np.searchsorted(names, known), -1),
            reputation=votes.reputation[workers],
        )
        yield Question(part, rows, tasks, names)


def decide(question: Question, truth: np.ndarray, into: Consensus) -> np.ndarray:
    """Take and return each task's likeliest class, the first of equals. Unanimous workers are never overruled."""
    part, rows, tasks, names = question
    voted = np.zeros(truth.shape, bool)
    voted[part.task, part.label] = True
    eligible = np.where(voted | (voted.sum(1, keepdims=True) > 1), truth, -1)
    ahead = eligible >= eligible.max(1, keepdims=True) - TIE
    best = ahead.argmax(1)
    into.label[tasks], into.tied[tasks] = names[best], ahead.sum(1) > 1
    into.probability[tasks] = into.confidence[tasks] = truth[np.arange(len(best)), best]
    into.right[rows] = truth[part.task, part.label]
    return best
