"""What each part of the detector adds: python -m benchmarks.detection.ablation DATA

Spam F on rings of every family, with the shipped model whole, with its trust matrices shuffled among the workers,
with its first pass alone, and with no model. The verdict rules stay as they are.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.detection.unseen import FIRST_SEED, TESTED, attacked, counted, f_among
from benchmarks.networks import network
from trusttrace.analytics.detection.collusion import by_evidence
from trusttrace.analytics.detection.identities import SPAM
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.jobs.screening.assess import Evidence, numbered
from trusttrace.models.detector import suspicion
from trusttrace.models.detector.features import features_of, surveyed
from trusttrace.models.detector.model import Judging, load
from trusttrace.models.simulation.simulator import JUDGED, requester_counts

SEEDS = 2


def trial(world, model):
    edges, (labels, _) = LocalEdges(world.network), numbered(Evidence(world.network))
    features = features_of(edges, surveyed(edges, tally_both(edges), labels))
    shuffled = replace(features, wtm=np.random.default_rng(0).permutation(features.wtm))
    beliefs = {
        "whole": suspicion.by_model(model, features, labels).beliefs,
        "WTMs shuffled": suspicion.by_model(model, shuffled, labels).beliefs,
        "first pass alone": Judging(features, labels, model.stages[0]).beliefs,
        "no model": suspicion.none(edges).beliefs,
    }
    called = {
        name: by_evidence(features.survey, each, labels, 0.5).suspects.spam for name, each in beliefs.items()
    }
    called["model alone"] = beliefs["whole"]["worker"][:, SPAM] >= 0.5
    called["model alone, WTMs shuffled"] = beliefs["WTMs shuffled"]["worker"][:, SPAM] >= 0.5
    spam = world.workers["identity"].to_numpy() == SPAM
    judged = counted(world) & (requester_counts(world.network) >= JUDGED)
    return {name: f_among(spam, each, judged) for name, each in called.items()}


if __name__ == "__main__":
    model, means = load(), {}
    for name in ("bitcoin", "wikipedia"):
        honest = network(Path(sys.argv[1]), name)
        worlds = (attacked(honest, family, FIRST_SEED + n) for family in TESTED for n in range(SEEDS))
        means[name] = pd.DataFrame([trial(world, model) for world in worlds]).mean()
    print(pd.DataFrame(means).round(3).to_string())
