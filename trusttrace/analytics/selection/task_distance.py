"""How far past work lies from a coming task: 0 (the same) to 3 (unrelated), in type and in reward.

type:   the coordinates that two cells of the cube don't share, or how few words two names share
reward: |log10 of the ratio|, rounded

The cube of task types and the decades of reward are the thesis's (Ye 2018, chapter 3).

>>> type_distances(["audio transcription", "audio", "survey"], "Audio transcription").tolist()
[0, 1, 3]
>>> reward_distances(np.array([2, 0.2, 0.01]), 2).tolist()
[0, 1, 2]
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

UNRELATED = 3

CUBE = (
    ("figure", "symbolic", "semantic", "audio", "video"),
    ("cognition", "memory", "divergent", "convergent", "evaluation"),
    ("units", "classes", "relations", "systems", "transformations", "implications"),
)
"""A task's input, processing and output."""

_SPELLINGS = {"figural": "figure", "unit": "units", "class": "classes", "relation": "relations"}
_SPELLINGS |= {"system": "systems", "transformation": "transformations", "implication": "implications"}


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+[+#]*", name.casefold())


def coordinates(name: str) -> tuple[int, ...] | None:
    """The cell that three words or three numbers name, such as `semantic/cognition/units` or `3,1,1`."""
    parts = [_SPELLINGS.get(word, word) for word in words(name) if word != "production"]
    if len(parts) != len(CUBE):
        return None
    cell = []
    for part, axis in zip(parts, CUBE, strict=True):
        if part in axis:
            cell.append(axis.index(part) + 1)
        elif part in map(str, range(len(axis) + 1)):  # some count from 0
            cell.append(int(part))
        else:
            return None
    return tuple(cell)


def one_spelling(types: pd.Categorical) -> pd.Categorical:
    """Names that differ only in case or punctuation, or that name one cell, become the first of them."""
    first: dict[tuple[int | str, ...], str] = {}
    names = [
        first.setdefault(coordinates(name) or (*words(name),) or (name,), name) for name in types.categories
    ]
    code, kept = pd.factorize(pd.Index(names, dtype="str"))
    return pd.Categorical.from_codes(np.append(code, -1)[types.codes], kept)


def type_distances(names: Iterable[str], coming: str) -> np.ndarray:
    cell, wanted = coordinates(coming), words(coming) or [coming]

    def distance(name: str) -> int:
        if cell and (other := coordinates(name)):
            return sum(a != b for a, b in zip(cell, other, strict=True))
        found = words(name) or [name]
        if found == wanted:
            return 0
        overlap = len({*found} & {*wanted}) / len({*found, *wanted})
        return 1 if overlap >= 1 / 2 else 2 if overlap >= 1 / 4 else UNRELATED

    return np.array([distance(name) for name in names], np.int8)


def reward_distances(rewards: np.ndarray, coming: float) -> np.ndarray:
    """Unpaid and unpriced work is unrelated to any paid task."""
    decades = np.abs(np.log10(np.where(rewards > 0, rewards, np.nan)) - np.log10(coming))
    return np.fmin(decades.round(), UNRELATED).astype(np.int8)
