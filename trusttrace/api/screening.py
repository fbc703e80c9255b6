"""The main job, and the history of its runs."""

from typing import TYPE_CHECKING, Unpack

from trusttrace.api.verbs import Verbs, verb
from trusttrace.options import Id, Role, Sources
from trusttrace.options.screening import Detector, Screening

if TYPE_CHECKING:
    import pandas as pd


class ScreeningVerbs(Verbs):
    @verb
    def screen(
        self,
        *sources: Sources,
        role: Role = "worker",
        method: Detector = "clnet",
        dry_run: bool = False,
        **options: Unpack[Screening],
    ) -> "pd.DataFrame":
        """Load any files, give everyone a verdict, and write it to the graph.

        Args:
            sources (FILE...): Files, folders, - for standard input, or a database's URL. In Python,
                DataFrames too.
            role: Whose verdicts to give back.
            method: wtm is the CLnet-6 from `train --wtm`, on trust matrices alone. crowddefense is the
                thesis's rule on worker trust vectors.
            dry_run: Show whose verdict would change, and write nothing.

        Returns:
            The columns of `verdicts`, most suspect first, or for a dry run those of `changes`.
            `attrs["run"]` is the run's id, and `attrs["left_out"]` is as for `load`.

        Example:
            verdicts = trust.screen("work.csv", verified=["acme"], half_life=90)
        """
        from trusttrace.jobs.screening.screen import screen

        return screen(self.context, sources, method, dry_run, options).table(role)

    @verb
    def runs(self) -> "pd.DataFrame":
        """List the runs, newest first.

        Returns:
            By run: `started`, `finished`, `outcome`, `message`, the count of each verdict, `rings`,
            `new_spam`, `cleared`, `new_distrusted`, `new_warnings`, whether its `alert` is sent or unsent,
            `method`, `model`, `anchors`, `settings` and `timings`; and how well `hidden_decisions` were
            predicted: `score_auc`, `score_log_loss`, `rate_auc` and `rate_log_loss`.

        Example:
            trust.runs()[["started", "outcome", "spam"]]
        """
        from trusttrace.jobs.screening.history import runs

        return runs(self.context)

    @verb
    def accept(self, run: Id | None = None) -> "pd.DataFrame":
        """Publish a run that was held for review.

        Args:
            run ([RUN]): Default: the latest.

        Returns:
            What it changed, as `changes` gives it.

        Example:
            trust.accept()
        """
        from trusttrace.jobs.screening.screen import accept

        return accept(self.context, run)

    @verb
    def changes(self, run: Id | None = None) -> "pd.DataFrame":
        """Show a run's new rings, new spam, grey and distrusted, the cleared, and new early warnings.

        Args:
            run ([RUN]): Default: the latest.

        Returns:
            The kind of `change`, `role`, `id`, the verdicts `from` and `to`, and the `reason`.

        Example:
            trust.changes().query("change == 'new spam'")
        """
        from trusttrace.jobs.screening.history import changes

        return changes(self.context, run)

    @verb
    def history(self, id: Id, role: Role = "worker") -> "pd.DataFrame":
        """Show each change of a worker's verdict, each early warning and each review, oldest first.

        Args:
            id (WORKER): A worker's id, or a requester's.
            role: Which side of the network.

        Returns:
            `time`, `run`, the verdicts `from` and `to`, `reviewer` and `reason`.

        Example:
            trust.history("w17")
        """
        from trusttrace.jobs.screening.history import history

        return history(self.context, str(id), role)
