"""Verbs that learn from people's labels, and measure."""

from pathlib import Path
from typing import TYPE_CHECKING

from trusttrace.api.verbs import Verbs, verb
from trusttrace.options import Source

if TYPE_CHECKING:
    import pandas as pd


class TrainingVerbs(Verbs):
    @verb
    def train(self) -> "pd.DataFrame":
        """Fine-tune the model on the stored labels, and keep it if it is better.

        Returns:
            For the current model and the candidate: `name`, then `precision`, `recall`, `f` and `log_loss`
            on the `held_out` labels, and which is now `in_use`.

        Example:
            trust.train()
        """
        from trusttrace.jobs.training.train import train

        return train(self.context)

    @verb
    def evaluate(
        self,
        labels: Source | None = None,
        planted: bool = False,
        plot: str | Path | None = None,
        seed: int = 0,
    ) -> "pd.DataFrame":
        """Measure precision, recall and F, beside the approval rate and CrowdDefense. Nothing is stored.

        Args:
            labels: A table of worker,identity. Default: the stored labels, or else planted rings.
            planted: Plant rings in a copy, even if there are labels.
            plot (FILE): Default: evaluation.png in the workspace.
            seed: Another seed plants other rings.

        Returns:
            By method: `verdict`, `threshold`, `precision`, `recall`, `f`, the counts `actual` and `called`,
            and `auc`.

        Example:
            trust.evaluate("labels.csv").loc["trusttrace"]
        """
        from trusttrace.jobs.training.evaluate import evaluate

        return evaluate(self.context, labels, planted, plot, seed)
