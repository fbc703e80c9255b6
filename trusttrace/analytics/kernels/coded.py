"""Columns with few distinct values, such as counts, in a byte or two for each row.

They take a fraction of the memory, and are far quicker to read out of order, as more of them stays in the cache.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

_MOST_VALUES = 1 << 16


@dataclass(frozen=True, eq=False)
class Coded:
    codes: np.ndarray
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        return self.values.take(self.codes.take(rows))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.values, dtype).take(self.codes)

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.values.nbytes


Column: TypeAlias = np.ndarray | Coded


def coded(column: np.ndarray) -> Column:
    """The column itself if it has many values, or takes no memory as it is.

    >>> counts = coded(np.array([1.0, 1.0, np.nan, 3.0]))
    >>> counts.codes, counts[[1, 2, 3]]
    (array([0, 0, 1, 2], dtype=uint8), array([ 1., nan,  3.]))
    """
    if column.strides == (0,) or len(pd.unique(column[: 2 * _MOST_VALUES])) > _MOST_VALUES:
        return column
    codes, values = pd.factorize(column, use_na_sentinel=False, size_hint=_MOST_VALUES)
    return (
        Coded(codes.astype(np.min_scalar_type(len(values))), values) if len(values) < _MOST_VALUES else column
    )
