"""Verbs that learn from people's labels, and measure."""

from pathlib import Path
from typing import TYPE_CHECKING

from trusttrace.api.verbs import Verbs, verb
from trusttrace.errors import InputError
from trusttrace.extras import require_extra
from trusttrace.options import Role, Source
from trusttrace.options.screening import Detector

if TYPE_CHECKING:
    import pandas as pd

EPOCHS = 150


class TrainingVerbs(Verbs):
    @verb
    def train(
        self,
        wtm: Source | None = None,
        labels: Source | None = None,
        epochs: int = EPOCHS,
        seed: int = 0,
        published: bool = False,
        plot: str | Path | None = None,
    ) -> "pd.DataFrame":
        """Fine-tune the default model on the stored labels or, given WTMs, train a CLnet-6 on those alone.

        The fine-tuned model is kept only if it is better. The other is for `screen(method="wtm")`.
        Both need the extra `train`.

        Args:
            wtm (FILE): What `export wtm` gave. The other options go with this one.
            labels (FILE): A table of worker,identity. Default: the stored labels.
            epochs (N): How many times to go through the labels.
            seed (N): For the first weights, the batches and which labels are held out.
            published: Use the thesis's own scaling and SGD. `export wtm --groups N` gives its groups.
            plot (FILE): For the learning curve. Default: learning-curve.png in the workspace.

        Returns:
            For the current model and the candidate: `name`, then `precision`, `recall`, `f` and `log_loss`
            on the `held_out` labels, and which is now `in_use`. Ten spam and ten honest requesters also
            train a model of raters, whose rows have the `role` requester and an `auc`.
            With `wtm`, the learning curve by epoch: `loss`, and on held-out rings and workers
            `held_out_loss`, `spam_f` and `grey_f`.

        Example:
            trust.train()
            trust.train(wtm=trust.export_wtm(), labels="labels.csv")["spam_f"].plot()
        """
        require_extra("train", "Training")
        if wtm is not None:
            from trusttrace.jobs.training.train_wtm import train_wtm

            return train_wtm(self.context, wtm, labels, epochs, seed, published, plot)
        if labels is not None or (epochs, seed, published, plot) != (EPOCHS, 0, False, None):
            raise InputError(
                "--labels, --epochs, --seed, --published and --plot go with --wtm. To fine-tune the default "
                "model on a file of labels, store them first with `trusttrace label FILE`."
            )
        from trusttrace.jobs.training.train import train

        return train(self.context)

    @verb
    def evaluate(
        self,
        labels: Source | None = None,
        planted: bool = False,
        plot: str | Path | None = None,
        seed: int = 0,
        role: Role = "worker",
        method: Detector = "clnet",
    ) -> "pd.DataFrame":
        """Measure the screen beside the approval rate, CrowdDefense, SybilRank, Fraudar and REV2.

        Nothing is stored.

        Args:
            labels: A table of worker,identity or requester,identity. Default: the stored labels, or else
                planted rings.
            planted: Plant rings in a copy, even if there are labels.
            plot (FILE): Default: evaluation.png in the workspace.
            seed: Another seed plants other rings.
            role: Whose verdicts to measure, unless the table's column says.
            method: As for `screen`.

        Returns:
            By method: `verdict`, `threshold`, `precision`, `recall`, `f`, the counts `actual` and `called`,
            and the `auc` and `average_precision` of its ranking. The rows `trust score` and `shrunk approval
            rate` give the `auc` and `log_loss` with which each predicted hidden decisions.

        Example:
            trust.evaluate("labels.csv").loc["trusttrace"]
        """
        from trusttrace.jobs.training.evaluate import evaluate

        return evaluate(self.context, labels, planted, plot, seed, role, method)
