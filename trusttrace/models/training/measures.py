"""Precision, recall and F."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Measures(NamedTuple):
    precision: float  # NaN if nobody was called
    recall: float  # NaN if there was nobody to find
    f: float
    actual: int
    called: int


def measure(actual: ArrayLike, called: ArrayLike) -> Measures:
    actual, called = np.asarray(actual, bool), np.asarray(called, bool)
    hits, wanted, calls = (int(mask.sum()) for mask in (actual & called, actual, called))
    precision, recall, f = (
        part / whole if whole else np.nan
        for part, whole in ((hits, calls), (hits, wanted), (2 * hits, wanted + calls))
    )
    return Measures(precision, recall, f, wanted, calls)


def at_best_cut(actual: ArrayLike, suspicion: ArrayLike) -> tuple[float, Measures]:
    """The cut-off with the highest F, calling all at or above it. Knowing the truth flatters a method."""
    actual, suspicion = np.asarray(actual, bool), np.asarray(suspicion, float)
    cuts, place, counts = np.unique(-suspicion, return_inverse=True, return_counts=True)
    cut = -cuts[np.argmax(np.bincount(place, actual).cumsum() / (counts.cumsum() + actual.sum()))]
    return float(cut), measure(actual, suspicion >= cut)
