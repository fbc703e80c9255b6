"""Verbs that choose who should do the next work."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from trusttrace.api.verbs import Verbs, verb
from trusttrace.options import Id, Ids, Source
from trusttrace.options.picking import RECOMMENDED, Predictor, Search

if TYPE_CHECKING:
    import pandas as pd


class PickingVerbs(Verbs):
    @verb
    def select(
        self,
        size: int,
        task_type: str | None = None,
        reward: float | None = None,
        available: Ids | None = None,
        method: Search = "exact",
        balance: float | None = None,
        generations: int = 1000,
        front: bool = False,
        plot: str | Path | None = None,
    ) -> "pd.DataFrame":
        """Choose a team by its record on tasks of this type and reward.

        Args:
            size: How many workers the team needs.
            task_type: The coming task's type: a name, or a cell such as semantic/cognition/units.
            reward: What the coming task pays.
            available (FILE): Choose among these workers, one id a line.
            method: The exact front, or NSGA-II as published.
            balance: From 0 (by reward alone) to 1 (by type alone). Default: 0.5 given both.
            generations: For NSGA-II.
            front: List the teams that no other beats in both, instead of the suggested one.
            plot (FILE): Draw those teams as PNG, SVG or PDF.

        Returns:
            By worker, best first: `tatrust`, `ratrust` and `verdict`. For the front, each team's means and
            `balance`.

        Example:
            trust.select(20, task_type="survey", reward=0.5)
        """
        from trusttrace.jobs.picking.select import select

        return select(
            self.context, size, task_type, reward, available, method, balance, generations, front, plot
        )

    @verb
    def recommend(
        self,
        requester: Id,
        count: int = RECOMMENDED,
        task_type: str | None = None,
        available: Ids | None = None,
        new_only: bool = False,
        like: str | Iterable[str] | None = None,
        method: Predictor = "blend",
    ) -> "pd.DataFrame":
        """Rank workers by how likely a requester is to approve their work.

        Args:
            requester: Whom they would work for.
            count: How many workers.
            task_type: The coming task's type: a name, or a cell such as semantic/cognition/units.
            available (FILE): Choose among these workers, one id a line.
            new_only: Only workers it has never met.
            like (TASK,...): For a new requester: past tasks or batches like its own.
            method: The learnt blend, or CrowdRec as published.

        Returns:
            By worker, best first: the `predicted` approval, `verdict` and `reason`.

        Example:
            trust.recommend("acme", 5, new_only=True)
        """
        from trusttrace.jobs.picking.recommend import recommend

        return recommend(self.context, str(requester), count, task_type, available, new_only, like, method)

    @verb
    def predict(
        self, pairs: Source, task_type: str | None = None, method: Predictor = "blend"
    ) -> "pd.DataFrame":
        """Predict the outcome of given pairs, from 0 to 1.

        Args:
            pairs: A table of requester, worker and optionally task_type, which outranks the option.
            task_type: The coming task's type: a name, or a cell such as semantic/cognition/units.
            method: The learnt blend, or CrowdRec as published.

        Returns:
            By requester and worker, in the order given: `predicted`.

        Example:
            trust.predict("pairs.csv")
        """
        from trusttrace.jobs.picking.predict import predict

        return predict(self.context, pairs, task_type, method)

    @verb
    def trial(self, worker: Id, count: int = 10, task_type: str | None = None) -> "pd.DataFrame":
        """Draw test tasks that earn a new worker a record to be recommended by.

        Args:
            worker: Who is to be tested.
            count: How many tasks.
            task_type: The coming task's type: a name, or a cell such as semantic/cognition/units.

        Returns:
            By task: `requester` and `task_type`.

        Example:
            trust.trial("newcomer", 5)
        """
        from trusttrace.jobs.picking.trial import trial

        return trial(self.context, str(worker), count, task_type)
