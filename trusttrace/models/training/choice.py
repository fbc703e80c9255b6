"""Which model a workspace uses: its own if it has trained one, and else the shipped one."""

from pathlib import Path
from typing import TYPE_CHECKING

from trusttrace.analytics.detection.identities import Labels
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.errors import InputError
from trusttrace.extras import has_extra, how_to_install
from trusttrace.models.detector.features import Features, features_of, surveyed
from trusttrace.models.detector.model import Model, StaleModelError, load
from trusttrace.models.detector.suspicion import FEWEST_REQUESTERS, can_tell
from trusttrace.progress import log, step

if TYPE_CHECKING:
    from trusttrace.models.training.tuning import Trial

TRAINED = "trained.safetensors"


def current_model(models: Path | None, features: Features, labels: Labels) -> Model:
    """A model trained on an older version of the inputs is retrained from the labels, or set aside."""
    if models is None or not (path := models / TRAINED).exists():
        return load()
    try:
        return load(path)
    except StaleModelError:
        log.warning("The trained model is from another version of trusttrace.")
    if not has_extra("train"):
        # A nightly job goes on, as the labels count at every screen. The file stays, so the retraining stays due.
        log.warning(
            "Using the shipped model until there is PyTorch to retrain it. %s", how_to_install("train")
        )
        return load()
    log.warning("Retraining it from the labels.")
    from trusttrace.models.training.tuning import tune  # PyTorch: a screen otherwise does without

    try:
        trial = tune(load(), features, labels)
    except InputError as error:
        log.warning("%s", error)
    else:
        if trial.better:
            trial.model.save(path)
            return trial.model
    path.replace(path.with_suffix(".stale"))
    log.warning("Using the shipped model.")
    return load()


def train_on_labels(edges: Edges, labels: Labels, models: Path, threshold: float) -> "Trial":
    """A model fine-tuned on people's labels, beside the current one. Nothing is saved."""
    from trusttrace.models.training.tuning import check_labels, tune

    check_labels(labels["worker"])
    if not can_tell(tallies := tally_both(edges)):
        raise InputError(
            f"The model learns from the network, which needs {FEWEST_REQUESTERS} requesters or more."
        )
    with step("Tracing trust"):
        features = features_of(edges, surveyed(edges, tallies, labels))
    with step("Training"):
        return tune(current_model(models, features, labels), features, labels, threshold)
