"""What each part of the detector adds: python -m benchmarks.detection.ablation DATA CASES

Nothing is fitted again. The first table has spam F on planted rings, with one input of the shipped model spoilt.
The second has the accounts whose verdict moves, and the AUC where there are labels, with one finder left out.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.detection import sybils
from benchmarks.detection.cases import decisions, identifiers_in, shop_evidence
from benchmarks.detection.unseen import FIRST_SEED, TESTED, attacked, counted, f_among
from benchmarks.networks import network
from trusttrace.analytics.detection.detect import detect
from trusttrace.analytics.detection.finders.closed_groups import ClosedGroups
from trusttrace.analytics.detection.finders.every import FINDERS
from trusttrace.analytics.detection.findings import Scene
from trusttrace.analytics.detection.identities import SPAM
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.network.bipartite import Transactions
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.jobs.judging.detectors import detected
from trusttrace.jobs.judging.evidence import Evidence, numbered
from trusttrace.models.detector import suspicion
from trusttrace.models.detector.features import features_of, surveyed
from trusttrace.models.detector.model import Judging, load
from trusttrace.models.simulation.simulator import JUDGED, requester_counts


def without_inputs(world, model):
    edges, (labels, _) = LocalEdges(world.network), numbered(Evidence(world.network))
    features, rng = features_of(edges, surveyed(edges, tally_both(edges), labels)), np.random.default_rng(0)
    beliefs = {
        "whole": suspicion.by_model(model, features, labels).beliefs,
        "WTMs shuffled": suspicion.by_model(
            model, replace(features, wtm=rng.permutation(features.wtm)), labels
        ).beliefs,
        "first pass alone": Judging(features, labels, model.stages[0]).beliefs,
        "no CLnet-6": suspicion.none(edges).beliefs,
    }
    scenes = {
        name: Scene(edges, features.survey.with_suspects(edges, each), each) for name, each in beliefs.items()
    }
    scenes["no groups around its suspects"] = Scene(edges, features.survey, beliefs["whole"])

    def called(scene, combiner):
        return detect(scene, [found[scene]], combiner, labels, 0.5).judged["worker"].spam

    found = {scene: ClosedGroups(scene) for scene in scenes.values()}
    spam = {name: called(scene, model.combiner) for name, scene in scenes.items()}
    spam["CLnet-6 alone"], weights = (
        beliefs["whole"]["worker"][:, SPAM] >= 0.5,
        model.combiner["ClosedGroups"],
    )
    for name in ClosedGroups.measures():
        fixed = {
            end: np.where(np.isin(ClosedGroups.measures(), name), weights["mean"], weights[end])
            for end in ("low", "high")
        }
        spam[f"{name} at its mean"] = called(
            scenes["whole"], model.combiner | {"ClosedGroups": weights | fixed}
        )
    judged = counted(world) & (requester_counts(world.network) >= JUDGED)
    return {
        name: f_among(world.workers["identity"].to_numpy() == SPAM, each, judged)
        for name, each in spam.items()
    }


def without_finders(evidence, model, is_sybil=None):
    scene, (labels, _) = (
        detected(evidence, LocalEdges(evidence.network), model, 0.5).scene,
        numbered(evidence),
    )
    found, rows = [finder(scene) for finder in FINDERS], {}
    whole = detect(scene, found, model.combiner, labels, 0.5).judged
    for left_out in (None, *found):
        judged = detect(
            scene, [each for each in found if each is not left_out], model.combiner, labels, 0.5
        ).judged
        row = {
            "moved": sum(
                ((judged[role].spam != was.spam) | (judged[role].grey != was.grey)).sum()
                for role, was in whole.items()
            )
        }
        if is_sybil is not None:
            row["AUC"] = roc_auc_score(
                is_sybil, judged["requester"].chance[scene.edges.requesters.get_indexer(is_sybil.index)]
            )
        rows[type(left_out).__name__ if left_out else "nothing"] = row
    return pd.DataFrame(rows).T


def main(data, cases):
    model, means = load(), {}
    for name in ("bitcoin", "wikipedia", "openstack-reviews"):
        honest = network(data, name)
        means[name] = pd.DataFrame(
            [without_inputs(attacked(honest, family, FIRST_SEED), model) for family in TESTED]
        ).mean()
    print(pd.DataFrame(means).assign(mean=lambda table: table.mean(axis=1)).round(3).to_string(), flush=True)

    crowd = cases / "verdicts" / "marketplace"
    work = Transactions.from_frame(decisions(crowd / "transactions.csv.gz"), 0.7).network()
    tables = {
        "crowd": without_finders(Evidence(work, identifiers=identifiers_in(crowd / "accounts.csv")), model),
        "shop": without_finders(shop_evidence(cases / "shop"), model),
    }
    for name in sybils.SCALES:
        ratings, labels = sybils.read(data / "sybils" / name)
        tables[name] = without_finders(
            Evidence(Transactions.from_frame(ratings).network()), model, labels == "spam"
        )
    print(pd.concat(tables, axis=1).round(3).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
