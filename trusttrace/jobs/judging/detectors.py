"""Who colludes, by the default detector or by one of the published methods."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.campaigns.links import with_copied_text
from trusttrace.analytics.detection.campaigns.search import find_campaigns
from trusttrace.analytics.detection.detect import Detection, detect
from trusttrace.analytics.detection.finders.answers import Answers
from trusttrace.analytics.detection.finders.closed_groups import ClosedGroups
from trusttrace.analytics.detection.finders.every import FINDERS
from trusttrace.analytics.detection.finders.published import CrowdDefense, TrustMatrices
from trusttrace.analytics.detection.findings import NO_CAMPAIGNS, Scene
from trusttrace.analytics.detection.identifiers import numbered_uses
from trusttrace.analytics.detection.neighbours import neighbours_of
from trusttrace.analytics.detection.settled import Settled, settled_pairs
from trusttrace.analytics.detection.survey import Survey
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.anchors import best
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.jobs.judging.evidence import Evidence, numbered
from trusttrace.machine import release_memory
from trusttrace.models.detector import suspicion as methods
from trusttrace.models.detector.features import features_of, surveyed
from trusttrace.models.detector.model import Model, load
from trusttrace.models.training.choice import current_model
from trusttrace.models.wtm.classifier import load_classifier
from trusttrace.options.screening import Detector
from trusttrace.progress import step

_FINDERS = {"clnet": FINDERS, "wtm": (TrustMatrices, Answers), "crowddefense": (CrowdDefense, Answers)}


class Detected(NamedTuple):
    scene: Scene
    detection: Detection
    model: str  # its name
    inputs: np.ndarray  # for each worker, those that moved the model most
    is_taught: bool  # whether CLnet-6 learnt from people's labels


def detected(
    evidence: Evidence,
    edges: Edges,
    models: Path | Model | None,
    threshold: float,
    method: Detector = "clnet",
) -> Detected:
    (labels, verified), tallies = numbered(evidence), tally_both(edges)
    with ThreadPoolExecutor(1) as pool, step("Finding closed groups"):
        # Finding groups keeps only one core busy.
        search = pool.submit(neighbours_of, edges) if method == "clnet" else None
        survey = surveyed(edges, tallies, labels)
        neighbours = search.result() if search else None
    release_memory()
    uses = numbered_uses(edges, evidence.identifiers)
    settled = settled_pairs(edges, evidence.decided_rings)
    model, name, found = models if isinstance(models, Model) else load(), str(method), methods.none(edges)
    finders = _FINDERS[method]
    with step("Tracing trust"):
        if not methods.can_tell(tallies):
            finders = tuple(finder for finder in finders if finder is not ClosedGroups)
        elif method == "wtm":
            classifier = load_classifier(models if isinstance(models, Path) else None)
            name, found.beliefs["worker"] = classifier.name, classifier.beliefs(edges)
        elif method == "crowddefense":
            active = verified[tallies["requester"].pairs[verified] > 0]
            found = methods.by_crowddefense(
                edges, tallies, active if len(active) else best(survey.platform.fitness)
            )
        else:
            features = features_of(edges, survey)
            release_memory()
            model = models if isinstance(models, Model) else current_model(models, features, labels)
            name, found = model.name, methods.by_model(model, features, labels)
            del features
            survey = survey.with_suspects(edges, found.beliefs)
    with step("Looking for campaigns"):
        release_memory()
        campaigns = _campaigns(edges, survey, uses, settled) if method == "clnet" else NO_CAMPAIGNS.copy()
    release_memory()
    with step("Judging"):
        known = uses, evidence.answer_findings, neighbours, labels, settled, campaigns, evidence.texts
        scene = Scene(edges, survey, found.beliefs, *known)
        detection = detect(scene, [finder(scene) for finder in finders], model.combiner, labels, threshold)
    return Detected(scene, detection, name, found.inputs, len(model.taught) > 0)


def _campaigns(edges: Edges, survey: Survey, uses: pd.DataFrame | None, settled: Settled) -> pd.DataFrame:
    return edges.search(
        partial(
            find_campaigns,
            workers=len(edges.workers),
            uses=uses,
            copied=with_copied_text(edges),
            cleared=settled.cleared,
            vouched_for=survey.platform.vouched_for,
            silenced=survey.silenced,
        )
    )
