"""Pairs in compact form, and the code that names a pair wherever it is held."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from trusttrace.analytics.kernels.coded import Column
from trusttrace.options import Role

_TYPES = (np.int32, np.int32, *[np.float32] * 4, np.int8, bool, bool)


def pair_code(requester: ArrayLike, worker: ArrayLike) -> np.ndarray:
    """Codes sort by requester and then worker.

    >>> account_of(pair_code([3], [7]), "requester"), account_of(pair_code([3], [7]), "worker")
    (array([3]), array([7]))
    """
    return np.asarray(requester, np.int64) << 32 | np.asarray(worker, np.int64)


def account_of(code: ArrayLike, role: Role) -> np.ndarray:
    code = np.asarray(code, np.int64)
    return code >> 32 if role == "requester" else code & 0xFFFF_FFFF


class Decisions(NamedTuple):
    """Pairs in 27 bytes each."""

    requester: np.ndarray
    worker: np.ndarray
    favourable: np.ndarray
    decided: np.ndarray
    pay: np.ndarray
    first_time: np.ndarray  # good to two minutes
    grade: np.ndarray  # direct trust, in whole percent
    rated: np.ndarray  # whether any of its transactions has a rating
    refunded: np.ndarray  # likewise a refund or chargeback

    @property
    def code(self) -> np.ndarray:
        return pair_code(self.requester, self.worker)

    def at(self, places: np.ndarray) -> "Decisions":
        return Decisions(*(column[places] for column in self))

    def places(self, codes: np.ndarray) -> np.ndarray:
        """Where these are, among pairs in the order of their codes."""
        return np.searchsorted(self.code, codes) if len(codes) else np.zeros(0, int)

    @classmethod
    def of(cls, pairs: Mapping[str, Column]) -> "Decisions":
        columns = {**pairs, "grade": grade(np.asarray(pairs["approved"]), np.asarray(pairs["decided"]))}
        return cls(
            *(_as(np.asarray(columns[name]), kind) for name, kind in zip(cls._fields, _TYPES, strict=True))
        )

    @classmethod
    def joined(cls, parts: Sequence["Decisions"]) -> "Decisions":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def grade(approved: np.ndarray, decided: np.ndarray) -> np.ndarray:
    percent = 100.0 * approved
    percent /= decided
    return np.rint(percent, out=percent)


def _as(column: np.ndarray, kind: type) -> np.ndarray:
    """Zeros that nobody has written to take no memory."""
    return column.astype(kind, copy=False) if column.any() else np.zeros(len(column), kind)
