"""How each task's workers voted, as text to show beside its truth.

>>> from trusttrace.analytics.answers.encoding.encoded import encode
>>> answers = pd.DataFrame({"task_id": "t", "worker": [*"abc"], "value": ["dog", "cat", "dog"]})
>>> vote_tallies(encode(answers)).tolist()
['dog: 2; cat: 1']
"""

import numpy as np
import pandas as pd

from trusttrace.analytics.answers.encoding.encoded import Encoded
from trusttrace.analytics.answers.encoding.grouped import combined, joined, sorted_rows, starts_of
from trusttrace.analytics.answers.encoding.sets import on_one_line

MOST_SHOWN = 6
LONGEST_ANSWER = 40


def vote_tallies(encoded: Encoded) -> pd.Series:
    """By task: the commonest answers, each with the number of workers who gave it, spam included."""
    votes = encoded.votes
    option, example = combined(votes.task, votes.label)
    count = np.bincount(option)
    order = sorted_rows(votes.task[example], count.max(initial=0) - count)
    task, label, count = votes.task[example[order]], votes.label[example[order]], count[order]
    shown = np.arange(len(task)) - starts_of(task, votes.tasks)[task] < MOST_SHOWN

    spelling = pd.Series(encoded.spelling)
    names = spelling.mask(encoded.is_set, on_one_line(spelling[encoded.is_set])).str.replace("\n", " ")
    names = names.mask(names.str.len() > LONGEST_ANSWER, names.str.slice(0, LONGEST_ANSWER - 1) + "…")
    parts = names.take(label[shown]).reset_index(drop=True) + ": " + _as_text(count[shown])
    rest = np.bincount(task[~shown], count[~shown], votes.tasks).astype(int)
    more = ("; others: " + _as_text(rest)).where(rest > 0, "")
    return (joined(task[shown], parts, votes.tasks, "; ") + more).set_axis(encoded.tasks.index)


def _as_text(counts: np.ndarray) -> pd.Series:
    return pd.Series(pd.Index(np.arange(counts.max(initial=0) + 1)).astype("str").take(counts))
