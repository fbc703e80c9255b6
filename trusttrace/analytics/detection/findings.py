"""What a finder is given, and what it returns.

A finder is a subclass of `Findings`, in a file of its own under `finders/`. It looks for one kind of evidence
against the accounts of one role, and passes no judgement: the combiner weighs its rows, and the policy gives verdicts.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import logit

from trusttrace.analytics.detection.identities import Beliefs, Labels
from trusttrace.analytics.detection.neighbours import Neighbours, neighbours_of
from trusttrace.analytics.detection.platform import Platform
from trusttrace.analytics.detection.rulings import Part
from trusttrace.analytics.detection.settled import Settled
from trusttrace.analytics.detection.survey import Survey
from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.options import Role

NO_CAMPAIGNS = pd.DataFrame(columns=["window", "side", "pair", "kind"], dtype=int).assign(
    chance=0.0, discounted=False
)
"""A row for each rating that may be part of one: its window's number, whether it is high (1) or low (-1), its pair's
code, its `Rater`, its chance, and whether that counts against it before a person has confirmed it."""


class Support(IntEnum):
    """The most that a finding can bear, however sure it is."""

    DOUBT = 0
    GREY = 1
    SPAM = 2  # this takes facts that a person can check, and that tie this very account


@dataclass(frozen=True, eq=False)
class Scene:
    """All that is known before any finder runs."""

    edges: Edges
    survey: Survey
    beliefs: Beliefs  # CLnet-6's
    uses: pd.DataFrame | None = None  # from `numbered_uses`
    answers: pd.DataFrame | None = None  # from `find_answer_spam`
    found_neighbours: Neighbours | None = None  # if they were sought already, on another thread
    labels: Labels | None = None
    settled: Settled = field(default_factory=Settled)
    campaigns: pd.DataFrame = field(default_factory=NO_CAMPAIGNS.copy)
    texts: pd.DataFrame | None = None  # from `written_work`

    @property
    def platform(self) -> Platform:
        return self.survey.platform

    @cached_property
    def neighbours(self) -> Neighbours:
        return self.found_neighbours or neighbours_of(self.edges)


class Findings(ABC):
    """One finder's findings, a row of `rows` each. An account may have several, and its strongest counts.

    account    its number
    strength   the log-odds, in nats, against an honest explanation
    supports   a `Support`
    unjudged   optional: whether the account's record lacks independent evidence, and so can't clear it
    matters    optional: whether it bears on the verdict, where the part of the record that it concerns can't tell

    The other columns are the measures, and the numbers for the sentences. The methods take some of the rows.
    """

    kind: ClassVar[str]  # as a ring's `evidence` names it
    role: Role
    # The columns that the combiner is fitted on, by what more of each may do to suspicion. With none, it takes
    # `strength` as it stands.
    raising: ClassVar[tuple[str, ...]] = ()
    lowering: ClassVar[tuple[str, ...]] = ()
    context: ClassVar[tuple[str, ...]] = ()

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        rows = self.find().reset_index(drop=True)
        self.rows = rows if "unjudged" in rows else rows.assign(unjudged=False)

    @classmethod
    def measures(cls) -> list[str]:
        return [*cls.raising, *cls.lowering, *cls.context]

    def concerned(self, rows: pd.DataFrame) -> tuple[np.ndarray, Decisions]:
        """The pairs that `concerns` picks, and for each its position in `rows`."""
        row, pairs = self.scene.edges.pairs_of(self.role, rows["account"].to_numpy())
        chosen = self.concerns(rows.index.to_numpy()[row], pairs) if len(row) else row
        return row[chosen], pairs.at(chosen)

    @abstractmethod
    def find(self) -> pd.DataFrame: ...

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        """For each account's reason."""
        return ()

    def summary(self, rows: pd.DataFrame) -> str:
        """For a ring's reasons, from its members' rows. It follows a count, as in "12 of its accounts"."""
        return ""

    def concerns(self, row: np.ndarray, pairs: Decisions) -> np.ndarray:
        """Which of the accounts' pairs would be arranged. `row` is the finding's number for each pair."""
        return np.zeros(len(row), bool)

    def at_most(self, pairs: Decisions) -> np.ndarray:
        """The chance of each of these pairs, where it may be less than its finding's."""
        return np.ones(len(pairs.worker))

    def circles(self, rows: pd.DataFrame) -> np.ndarray:
        """A number that is equal for accounts which act together, where their pairs don't show it; else -1."""
        return np.full(len(rows), -1)


def no_rows(*more: str) -> pd.DataFrame:
    columns = {"account": int, "strength": float, "supports": int, **dict.fromkeys(more, float)}
    return pd.DataFrame(columns=list(columns)).astype(columns)


def log_odds(belief: np.ndarray | pd.Series) -> np.ndarray:
    return logit(np.clip(np.asarray(belief, float), 1e-3, 1 - 1e-3))


def rows_where(chosen: np.ndarray, **columns: np.ndarray | float) -> pd.DataFrame:
    """A finding for each chosen account, from columns that have a value for every account."""
    account = np.flatnonzero(chosen)
    picked = {name: np.broadcast_to(values, len(chosen))[account] for name, values in columns.items()}
    return pd.DataFrame({"account": account, **picked})
