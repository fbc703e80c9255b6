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
