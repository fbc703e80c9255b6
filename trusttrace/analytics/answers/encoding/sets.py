"""Answers that are sets of options. They arrive as their options in sorted order, one to a line.

>>> on_one_line(pd.Series(["fig\\npear", "No\\nYes, often"])).tolist()
['fig,pear', 'No|Yes, often']
"""

import numpy as np
import pandas as pd

from trusttrace.analytics.answers.encoding.grouped import total


def set_labels(spelling: pd.Index, question: np.ndarray) -> np.ndarray:
    """By label, as `question` is: whether its question takes sets. A text's lines would not be in order."""
    several = np.flatnonzero(spelling.str.contains("\n", regex=False))
    in_order = np.array([lines == sorted(set(lines)) for lines in spelling[several].str.split("\n")], bool)
    questions = question.max(initial=-1) + 1
    sets, texts = (total(question[several], each, questions) for each in (in_order, ~in_order))
    return ((sets > 0) & (texts == 0))[question]


def on_one_line(sets: pd.Series) -> pd.Series:
    has_comma = sets.str.contains(",", regex=False)
    return sets.str.replace("\n", ",").mask(has_comma, sets.str.replace("\n", "|"))
