"""Sentences on a record that was built on cheap or unrelated tasks. Each takes one worker's decided work."""

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import MIDDLE
from trusttrace.analytics.selection.task_distance import UNRELATED, type_distances

FEWEST_APPROVALS = 5
MOSTLY = 0.8
CHEAP = 0.2
"""A task is cheap if it pays at most this share of the reward that it is compared with."""
FEWEST_ELSEWHERE = 3
WORSE = 0.25


def cheap_record(outcome: np.ndarray, reward: np.ndarray, compared: float, coming: bool) -> str | None:
    """`compared` is the reward of a coming task, or else the platform's usual one."""
    cheap = reward <= CHEAP * compared * (1 + 1e-9)
    if not _built_on(outcome, cheap):
        return None
    against = f"this task's {compared:g}" if coming else f"the usual {compared:g}"
    where = f"cheap tasks, paying {reward[cheap].max():g} or less against {against}"
    return _sentence(outcome, cheap, where, "better-paid", ~cheap & ~np.isnan(reward))


def unrelated_record(outcome: np.ndarray, types: pd.Categorical, coming: str | None) -> str | None:
    """With no coming task, a specialist is remarked on only if it does much worse at other things."""
    typed = types.codes >= 0
    if not typed.any():
        return None
    if coming:
        far = typed & (type_distances(types.categories, coming)[types.codes] >= UNRELATED - 1)
        where = f"tasks unrelated to {coming!r}"
        return _sentence(outcome, far, where, "related", typed & ~far) if _built_on(outcome, far) else None
    main = types.categories[np.bincount(types.codes[typed], outcome[typed] > MIDDLE).argmax()]
    near = typed & (type_distances(types.categories, main)[types.codes] <= 1)
    other = typed & ~near
    if other.sum() < FEWEST_ELSEWHERE or outcome[other].mean() > outcome[near].mean() - WORSE:
        return None
    return (
        _sentence(outcome, near, f"tasks like {main!r}", "unrelated", other)
        if _built_on(outcome, near)
        else None
    )


def _built_on(outcome: np.ndarray, part: np.ndarray) -> bool:
    approved = outcome > MIDDLE
    return bool(approved[part].sum() >= max(FEWEST_APPROVALS, MOSTLY * approved.sum()))


def _sentence(outcome: np.ndarray, part: np.ndarray, where: str, kind: str, rest: np.ndarray) -> str:
    approved = outcome > MIDDLE
    elsewhere = f"it has done no {kind} ones"
    if rest.any():
        elsewhere = f"on {kind} ones, {approved[rest].sum():,} of {rest.sum():,} were approved"
    return f"{approved[part].sum():,} of its {approved.sum():,} approvals came from {where}; {elsewhere}."
