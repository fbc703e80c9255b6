"""Answers that are sets of options. They arrive as their options in sorted order, one to a line.

>>> on_one_line(pd.Series(["fig\\npear", "No\\nYes, often"])).tolist()
['fig,pear', 'No|Yes, often']
"""

import numpy as np
import pandas as pd
from scipy import sparse

from trusttrace.analytics.answers.encoding.grouped import codes_of, combined, largest, total
from trusttrace.analytics.answers.encoding.votes import Votes


def set_labels(spelling: pd.Index, question: np.ndarray) -> np.ndarray:
    """By label, as `question` is: whether its question takes sets. A text's lines would not be in order."""
    several = np.flatnonzero(spelling.str.contains("\n", regex=False))
    in_order = np.array([lines == sorted(set(lines)) for lines in spelling[several].str.split("\n")], bool)
    questions = question.max(initial=-1) + 1
    sets, texts = (total(question[several], each, questions) for each in (in_order, ~in_order))
    return ((sets > 0) & (texts == 0))[question]


def options_of(votes: Votes, spelling: pd.Index, known: np.ndarray) -> tuple[sparse.csr_array, pd.Series]:
    """Which options the voted and the known labels tick, and each option's usual spelling, whatever its case."""
    uses = np.bincount(votes.label, minlength=len(spelling))
    used = np.union1d(np.flatnonzero(uses), known)
    lines = pd.Series(spelling[used], used).str.split("\n").explode().astype("str")
    label, option = lines.index.to_numpy(), codes_of(lines.str.casefold())
    variant, example = combined(option, codes_of(lines))
    usual = example[largest(option[example], total(variant, uses[label]), option.max(initial=-1) + 1)]
    ticks = sparse.csr_array((np.ones(len(label), bool), (label, option)), (len(spelling), len(usual)))
    return ticks, lines.iloc[usual]


def on_one_line(sets: pd.Series) -> pd.Series:
    has_comma = sets.str.contains(",", regex=False)
    return sets.str.replace("\n", ",").mask(has_comma, sets.str.replace("\n", "|"))
