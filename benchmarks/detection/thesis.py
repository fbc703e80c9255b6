"""The thesis's experiment on Epinions: python -m benchmarks.detection.thesis DATA [MODEL]

Ten pattern C rings of 60 spam workers, each with 60 shills, 60 bribed requesters and 60 grey workers. Half of
all workers are labelled, and F is measured on the others, if they have five or more requesters.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.detection.baselines import published_f
from benchmarks.networks import network
from trusttrace.analytics.detection.identities import IDENTITIES
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.jobs.screening.assess import Evidence, assess, numbered
from trusttrace.models.detector.features import features_of, surveyed
from trusttrace.models.detector.model import SHIPPED, load
from trusttrace.models.simulation.attacks import Ring
from trusttrace.models.simulation.simulator import JUDGED, plant, requester_counts
from trusttrace.models.training.measures import measure
from trusttrace.models.training.tuning import tune

SEEDS = 3


def trial(honest, share, seed, model):
    rng = np.random.default_rng([seed, 2])
    world = plant(honest, [Ring(60, bribed=1, attack_edges=share, grey_workers=1)] * 10, rng)
    identity = world.workers["identity"].to_numpy()
    truth = pd.Series(np.array(IDENTITIES)[identity], world.workers.index)
    told, judged = rng.random(len(truth)) < 0.5, requester_counts(world.network) >= JUDGED
    row, edges = {"attack edges": share}, LocalEdges(world.network)
    labelled = Evidence(world.network, labels={"worker": truth[told]})
    labels, _ = numbered(labelled)
    tuned = tune(model, features_of(edges, surveyed(edges, tally_both(edges), labels)), labels)
    for name, evidence, judge in (
        ("no labels", Evidence(world.network), model),
        ("labels", labelled, model),
        ("trained", labelled, tuned.model if tuned.better else model),
    ):
        verdict = assess(evidence, judge, edges=edges).workers["verdict"]
        for called in ("spam", "grey"):
            row[f"{called}, {name}"] = measure(
                truth[judged & ~told] == called, verdict[judged & ~told] == called
            ).f
    if seed == 0:
        row["spam, as published"] = published_f(edges, identity, judged)
    return row


if __name__ == "__main__":
    honest, model = (
        network(Path(sys.argv[1]), "epinions"),
        load(Path(sys.argv[2]) if sys.argv[2:] else SHIPPED),
    )
    rows = [trial(honest, share, seed, model) for share in (0.1, 0.3, 0.5, 0.7, 0.9) for seed in range(SEEDS)]
    print(pd.DataFrame(rows).groupby("attack edges").mean().round(3).to_string())
