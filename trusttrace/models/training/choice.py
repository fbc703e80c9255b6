"""Which model a workspace uses: its own if it has trained one, and else the shipped one."""

from pathlib import Path

from trusttrace.analytics.detection.identities import Labels
from trusttrace.errors import InputError
from trusttrace.models.detector.features import Features
from trusttrace.models.detector.model import Model, StaleModelError, load
from trusttrace.progress import log

TRAINED = "trained.safetensors"


def current_model(models: Path | None, features: Features, labels: Labels) -> Model:
    """A model trained on an older version of the inputs is retrained from the labels, or set aside."""
    if models is None or not (path := models / TRAINED).exists():
        return load()
    try:
        return load(path)
    except StaleModelError:
        log.warning("The trained model is from another version of trusttrace. Retraining it from the labels.")
    from trusttrace.models.training.tuning import (
        tune,  # imports PyTorch, which a screen otherwise does without
    )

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
