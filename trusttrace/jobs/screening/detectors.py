"""Who colludes, by the default detector or by one of the published methods."""

from pathlib import Path

import numpy as np

from trusttrace.analytics.detection.collusion import by_beliefs, by_evidence
from trusttrace.analytics.detection.identities import SPAM, Labels
from trusttrace.analytics.detection.rulings import Rulings
from trusttrace.analytics.detection.survey import Survey
from trusttrace.analytics.detection.verdicts import (
    Collusion,
)
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.anchors import best
from trusttrace.models.detector import suspicion as methods
from trusttrace.models.detector.features import features_of
from trusttrace.models.detector.model import Model
from trusttrace.models.training.choice import current_model
from trusttrace.models.wtm.classifier import load_classifier
from trusttrace.options.screening import Detector
from trusttrace.progress import step


def suspect(
    edges: Edges,
    survey: Survey,
    labels: Labels,
    verified: np.ndarray,
    models: Path | Model | None,
    threshold: float,
    method: Detector,
) -> tuple[str, np.ndarray, Collusion]:
    """The model's name, the inputs that moved it most for each worker, and who colludes."""
    tallies, found = survey.platform.tallies, methods.none(edges)
    if not methods.can_tell(tallies):
        return method, found.inputs, by_beliefs(survey, found.beliefs, labels, threshold)
    if method == "wtm":
        classifier = load_classifier(models if isinstance(models, Path) else None)
        with step("Tracing trust"):
            found.beliefs["worker"] = classifier.beliefs(edges)
        return classifier.name, found.inputs, by_beliefs(survey, found.beliefs, labels, threshold)
    if method == "crowddefense":
        found = methods.by_crowddefense(
            edges, tallies, verified if len(verified) else best(survey.platform.fitness)
        )
        return method, found.inputs, by_beliefs(survey, found.beliefs, labels, threshold)
    with step("Tracing trust"):
        features = features_of(edges, survey)
    model = models if isinstance(models, Model) else current_model(models, features, labels)
    with step("Judging"):
        found = methods.by_model(model, features, labels)
        collusion = by_evidence(survey, found.beliefs, labels, threshold)
    if len(model.taught):
        collusion = collusion._replace(like_labelled=found.beliefs["worker"][:, SPAM])
    return model.name, found.inputs, collusion


def rule_as_published(rulings: Rulings, collusion: Collusion, method: Detector) -> None:
    if method == "crowddefense":
        refusal = "Not admitted by CrowdDefense: one of its three trust values is below the mean."
        rulings.rule(collusion.suspects.spam, "spam", refusal)
        return
    for verdict, where in (("grey", collusion.suspects.grey), ("spam", collusion.suspects.spam)):
        likeness = (
            f"CLnet-6, trained on people's labels, finds its trust matrix like those of {verdict} workers: "
        )
        rulings.rule(where, verdict, likeness, "its chance of spam is ", 100 * collusion.worker_chance, "%.")
