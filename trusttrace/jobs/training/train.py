"""Fine-tune the shipped model on the stored labels, and use the result only if it is better."""

import pandas as pd

from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.errors import InputError
from trusttrace.jobs.screening.assess import numbered
from trusttrace.jobs.screening.gathering import gather
from trusttrace.jobs.session.context import Context
from trusttrace.models.detector.features import model_inputs
from trusttrace.models.detector.suspicion import FEWEST_REQUESTERS, can_tell
from trusttrace.models.training.choice import TRAINED, current_model
from trusttrace.models.training.tuning import check_labels, tune
from trusttrace.progress import log, step


def train(context: Context) -> pd.DataFrame:
    """The current model and the candidate on the held-out labels, and which is now `in_use`."""
    evidence = gather(context)
    labels, verified = numbered(evidence)
    check_labels(labels["worker"])
    edges = LocalEdges(evidence.network)
    if not can_tell(tallies := tally_both(edges)):
        raise InputError(
            f"The model learns from the network, which needs {FEWEST_REQUESTERS} requesters or more."
        )
    with step("Tracing trust"):
        inputs = model_inputs(edges, tallies, verified)
    models = context.workspace.models
    with step("Training"):
        trial = tune(current_model(models, inputs, labels), inputs, labels, context.settings.threshold)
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
