"""The default estimator for labels: confusion matrices where a question can support them, else one coin."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from trusttrace.analytics.answers.encoding.grouped import combined, starts_of, total
from trusttrace.analytics.answers.encoding.votes import Consensus, Votes
from trusttrace.analytics.answers.estimators.confusion import ROUNDS, fit_confusion
from trusttrace.analytics.answers.estimators.one_coin import TIE, fit_one_coin

FEWEST_TASKS = 30
TASKS_A_LABEL = 10
MOST_LABELS = 32
# Keeps the matrices' memory and time in proportion to the answers.
CELLS_A_VOTE = 20


def estimate_labels(votes: Votes, rounds: int = ROUNDS) -> Consensus:
    consensus = Consensus.blank(votes)
    asked, questions = votes.question[votes.task], votes.question.max(initial=-1) + 1
    labels, raters = (
        np.bincount(asked[combined(asked, code).example], minlength=questions)
        for code in (votes.label, votes.raters.of_vote)
    )
    checked = total(votes.question, votes.checked & (votes.turnout > 0), questions)
    rich = (
        (labels >= 2)
        & (labels <= MOST_LABELS)
        & (checked >= np.maximum(FEWEST_TASKS, TASKS_A_LABEL * labels))
    )
    rich &= raters * labels**2 <= CELLS_A_VOTE * np.bincount(asked, minlength=questions)
    for part, rows, tasks, names in each_question(votes, np.flatnonzero(rich)):
        beliefs = fit_confusion(part, len(names), rounds)
        decide(part, beliefs.truth, consensus, rows, tasks, names)
        consensus.others_label[rows] = names[beliefs.others_label]
        consensus.others_probability[rows] = beliefs.others_probability
    if len(rows := np.flatnonzero(~rich[asked])):
        fit_one_coin(votes.where(rows), labels[votes.question], consensus, rows)
    return consensus


def each_question(
    votes: Votes, chosen: np.ndarray
) -> Iterator[tuple[Votes, np.ndarray, np.ndarray, np.ndarray]]:
    """A question's votes with everything numbered from 0, and the rows, tasks and labels that they were."""
    asked = votes.question[votes.task]
    order, starts = np.argsort(asked, kind="stable"), starts_of(asked, 0)
    for question in chosen:
        rows = order[starts[question] : starts[question + 1]]
        (task, of_task), (worker, of_worker) = combined(votes.task[rows]), combined(votes.worker[rows])
        tasks, workers = votes.task[rows[of_task]], votes.worker[rows[of_worker]]
        known = votes.known[tasks]
        names = np.union1d(pd.unique(votes.label[rows]), known[known >= 0])
        cast = task, worker, np.searchsorted(names, votes.label[rows]), votes.weight[rows]
        known = np.where(known >= 0, np.searchsorted(names, known), -1)
        part = Votes(*cast, votes.question[tasks], votes.domain[tasks], known, votes.reputation[workers])
        yield part, rows, tasks, names


def decide(
    part: Votes, truth: np.ndarray, into: Consensus, rows: np.ndarray, tasks: np.ndarray, names: np.ndarray
) -> None:
    """Take each task's likeliest label, the first of equals. Unanimous workers are never overruled."""
    voted = np.zeros(truth.shape, bool)
    voted[part.task, part.label] = True
    eligible = np.where(voted | (voted.sum(1, keepdims=True) > 1), truth, -1)
    ahead = eligible >= eligible.max(1, keepdims=True) - TIE
    best = ahead.argmax(1)
    into.label[tasks], into.tied[tasks] = names[best], ahead.sum(1) > 1
    into.probability[tasks] = truth[np.arange(len(best)), best]
    into.right[rows] = truth[part.task, part.label]
