"""Fine-tune the shipped model on the stored labels, and use the result only if it is better."""

import pandas as pd

from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.jobs.screening.assess import numbered
from trusttrace.jobs.screening.gathering import gather
from trusttrace.jobs.session.context import Context
from trusttrace.models.training.choice import TRAINED, train_on_labels
from trusttrace.progress import log


def train(context: Context) -> pd.DataFrame:
    """The current model and the candidate on the held-out labels, and which is now `in_use`."""
    evidence = gather(context)
    labels, _ = numbered(evidence)
    models = context.workspace.models
    trial = train_on_labels(LocalEdges(evidence.network), labels, models, context.settings.threshold)
    if trial.better:
        context.workspace.create()
        models.mkdir(exist_ok=True)
        trial.model.save(models / TRAINED)
        log.info(
            "The new model is better, and the next screen uses it. `screen --dry-run` shows what will change."
        )
    else:
        log.info("The new model is no better on the held-out labels, so the current one stays.")
    return trial.table.round(4).assign(in_use=[not trial.better, trial.better])
