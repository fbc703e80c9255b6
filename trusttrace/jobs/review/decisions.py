"""What decisions on accounts and on rings have in common."""

import getpass
from contextlib import suppress
from typing import NamedTuple

import pandas as pd


class Seen(NamedTuple):
    """An account as the reviewer saw it. If it is no longer so, their decision is refused."""

    verdict: str
    reviews: int  # how many it had, reversals included


def signed(note: str | None, reviewer: str | None) -> dict[str, str | None]:
    with suppress(KeyError, OSError):  # a container's user may have no name
        reviewer = reviewer or getpass.getuser()
    return {"note": note, "reviewer": reviewer}


def in_force(reviews: pd.DataFrame) -> pd.DataFrame:
    """The reviews that are neither reversed nor reversals."""
    return reviews[~reviews["reversed"] & (reviews["decision"] != "reversed")]


def with_repeats(decisions: pd.Series, review: str) -> pd.Index:
    """A review and those next to it that decided the same. One reversal takes back them all, or it would do nothing.

    >>> with_repeats(pd.Series({"d": "spam", "c": "spam", "b": "honest", "a": "spam"}), "d").tolist()
    ['d', 'c']
    """
    streak = (decisions != decisions.shift()).cumsum()
    return decisions.index[streak == streak[review]]
