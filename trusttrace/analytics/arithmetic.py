"""Array arithmetic that several topics need."""

import numpy as np


def ratio(part: np.ndarray, whole: np.ndarray, otherwise: float = 0.0) -> np.ndarray:
    """`part / whole`, and `otherwise` where there is nothing to divide by.

    >>> ratio(np.array([1, 3]), np.array([2, 0]))
    array([0.5, 0. ])
    """
    result = np.full(np.broadcast(part, whole).shape, otherwise, np.result_type(part, whole, np.float32))
    return np.divide(part, whole, out=result, where=whole > 0)


def ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every number in these ranges: which range it is in, and the number itself.

    >>> ranges(np.array([7, 2]), np.array([9, 3]))
    (array([0, 0, 1]), array([7, 8, 2]))
    """
    row = np.repeat(np.arange(len(starts)), stops - starts)
    return row, np.arange(len(row)) + (stops - (stops - starts).cumsum())[row]
