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
from trusttrace.analytics.answers.encoding.sets import options_of

MOST_SHOWN = 6
LONGEST_ANSWER = 40


def vote_tallies(encoded: Encoded) -> pd.Series:
    """By task: the commonest answers or options, each with how many workers gave it, spam included."""
    votes, in_set = encoded.votes, encoded.is_set[encoded.votes.label]
    ticks, options = options_of(votes.where(in_set), encoded.spelling, known=np.arange(0))
    vote, option = ticks[votes.label[in_set]].nonzero()
    # Options are numbered on from the labels.
    task = np.append(votes.task[~in_set], votes.task[in_set][vote])
    choice = np.append(votes.label[~in_set], len(encoded.spelling) + option)
    names = pd.concat([pd.Series(encoded.spelling), options], ignore_index=True).str.replace("\n", " ")
    names = names.mask(names.str.len() > LONGEST_ANSWER, names.str.slice(0, LONGEST_ANSWER - 1) + "…")

    tally, example = combined(task, choice)
    count = np.bincount(tally)
    order = sorted_rows(task[example], count.max(initial=0) - count)
    task, choice, count = task[example[order]], choice[example[order]], count[order]
    shown = np.arange(len(task)) - starts_of(task, votes.tasks)[task] < MOST_SHOWN
    parts = names.take(choice[shown]).reset_index(drop=True) + ": " + _as_text(count[shown])
    rest = np.bincount(task[~shown], count[~shown], votes.tasks).astype(int)
    more = ("; others: " + _as_text(rest)).where(rest > 0, "")
    return (joined(task[shown], parts, votes.tasks, "; ") + more).set_axis(encoded.tasks.index)


def _as_text(counts: np.ndarray) -> pd.Series:
    return pd.Series(pd.Index(np.arange(counts.max(initial=0) + 1)).astype("str").take(counts))
