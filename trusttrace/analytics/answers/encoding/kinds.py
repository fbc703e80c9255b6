"""Whether a question's answers are quantities or labels."""

import numpy as np
import pandas as pd

from trusttrace.analytics.answers.encoding.grouped import combined, total

MOST_SMALL_LABELS = 10


def numeric_tasks(
    task: np.ndarray, label: np.ndarray, number: np.ndarray, question: np.ndarray
) -> np.ndarray:
    """By task. `task`, `label` and `number` (NaN for words) are by answer, and `question` is by task."""
    tasks, questions = len(question), question.max(initial=-1) + 1
    is_number = ~np.isnan(number)
    worded = 2 * total(task, is_number, tasks) < np.bincount(task, minlength=tasks)
    rows = np.flatnonzero(is_number & ~worded[task])
    quantities = _are_quantities(task[rows], number[rows], question[task[rows]], questions)

    # Among quantities, a stray word is a slip. Words that workers agree on, or many of them, are labels.
    word, example = combined(task[~is_number], label[~is_number])
    agreed = np.zeros(tasks, bool)
    agreed[task[~is_number][example[np.bincount(word) > 1]]] = True
    many = total(question, worded, questions) > 0.4 * np.bincount(question, minlength=questions)
    return quantities[question] & ~(worded & (agreed | many[question]))


def _are_quantities(task: np.ndarray, number: np.ndarray, question: np.ndarray, questions: int) -> np.ndarray:
    rank, example = combined(question, pd.factorize(number, sort=True)[0])
    count = np.bincount(question, minlength=questions)
    whole = number == np.round(number)
    small = whole & (np.abs(number) <= MOST_SMALL_LABELS)
    few_small = (total(question, small, questions) >= 0.99 * count) & (
        total(question[example], small[example], questions) <= MOST_SMALL_LABELS
    )
    all_whole = total(question, whole, questions) == count
    doubtful = (all_whole & ~few_small)[question]
    return ~few_small & ~_are_codes(task[doubtful], rank[doubtful], question[doubtful], questions)


def _are_codes(task: np.ndarray, rank: np.ndarray, question: np.ndarray, questions: int) -> np.ndarray:
    """Workers often give the very same code, and when they don't, they are no closer than chance."""
    shuffle = np.random.default_rng(0).permutation(len(task))
    shuffle = shuffle[np.argsort(question[shuffle], kind="stable")]

    def gaps(order: np.ndarray, within: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        paired = np.diff(within[order]) == 0
        gap, asked = np.abs(np.diff(rank[order]))[paired], question[order][1:][paired]
        misses = total(asked, gap > 0, questions)
        mean_gap = total(asked, gap, questions) / np.maximum(misses, 1)
        return np.bincount(asked, minlength=questions), misses, mean_gap

    pairs, misses, gap = gaps(np.arange(len(task)), task)
    any_pairs, any_misses, chance_gap = gaps(shuffle, question)
    agree = misses / np.maximum(pairs, 1) < 0.75 * any_misses / np.maximum(any_pairs, 1)
    return (misses >= 10) & agree & (gap > 0.75 * chance_gap)
