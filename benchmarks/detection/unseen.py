"""Rings never seen, in a network never seen: python -m benchmarks.detection.unseen DATA SCRATCH [NETWORK...]

For each real network, a model is trained without it and without a third of the tricks. It is tested there on
those tricks and on the three plain patterns. Models and results are kept in SCRATCH, so a run can be resumed.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import pair_confusion_matrix, roc_auc_score

from benchmarks.detection.baselines import baseline_scores
from benchmarks.networks import NETWORKS, network
from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.identities import GREY, SPAM
from trusttrace.jobs.screening.assess import Evidence, assess
from trusttrace.models.detector.model import load
from trusttrace.models.simulation.attacks import FAMILIES, PATTERNS, TRICKS
from trusttrace.models.simulation.simulator import JUDGED, plan, plant, requester_counts
from trusttrace.models.training.curriculum import lessons
from trusttrace.models.training.fitting import train
from trusttrace.models.training.measures import measure

WORLDS, STEPS = 400, 3000
SEEDS, SHARE = 3, 0.05
HIDDEN = 0.65
"""An attack counts only if neither approval rate nor degree gets a higher AUC on it."""


def left_out(name):
    """Every third trick. Like tricks are listed side by side, so each third is varied."""
    return list(TRICKS)[NETWORKS.index(name) :: len(NETWORKS)]


def model_without(name, real, scratch):
    if not (path := scratch / f"without-{name}.safetensors").exists():
        others = [each for other, each in real.items() if other != name]
        families = [family for family in FAMILIES if family not in left_out(name)]
        train(lessons(others, families, WORLDS, seed=0), STEPS).save(path)
    return load(path)


def attacked(honest, family, seed):
    """The world, who is judged, and the two AUCs. An attacker whose approval rate stands out raises it."""
    for lift in (0, 0.02, 0.04, 0.08):
        rng = np.random.default_rng([seed, FAMILIES.index(family), 1])
        rings = plan(honest, [family], SHARE, rng)
        rings = [replace(ring, approval=tuple(np.minimum(np.add(ring.approval, lift), 1))) for ring in rings]
        world = plant(honest, rings, rng)
        grown, degree = world.network, requester_counts(world.network)
        judged = (degree >= JUDGED) & ~world.workers["throwaway"].to_numpy()
        if not (spam := world.workers["identity"].to_numpy()[judged] == SPAM).any():
            return world, judged, np.nan, np.nan
        sums = (
            np.bincount(grown.worker, values, len(degree)) for values in (grown.favourable, grown.decided)
        )
        if (by_rate := roc_auc_score(spam, -ratio(*sums)[judged])) <= HIDDEN:
            break
    return world, judged, by_rate, 0.5 + abs(roc_auc_score(spam, degree[judged]) - 0.5)


def pairwise_f(planted, found):
    """Of pairs of workers in one ring. Workers in none pair with nobody."""
    alone = -np.arange(1, len(planted) + 1)
    counts = pair_confusion_matrix(np.where(planted >= 0, planted, alone), np.where(found >= 0, found, alone))
    return 2 * counts[1, 1] / max(2 * counts[1, 1] + counts[0, 1] + counts[1, 0], 1)


def trial(honest, family, seed, model, flagged):
    """`flagged` are the ids called spam in the untouched network. Some are in real rings."""
    world, judged, by_rate, by_degree = attacked(honest, family, seed)
    found, identity = assess(Evidence(world.network), model).workers, world.workers["identity"].to_numpy()
    spam, called = identity == SPAM, (found["verdict"] == "spam").to_numpy()
    degree, chance = found["requesters"].to_numpy(), found["spam_probability"].to_numpy()[judged]
    rest = judged & ~found.index.isin(flagged)
    bins = np.minimum((chance * 10).astype(int), 9)
    rings = (
        np.where(spam, world.workers["ring"], -1),
        np.where(called, found["ring"].fillna(-1).to_numpy(int), -1),
    )
    return {
        "family": family,
        "rate AUC": by_rate,
        "degree AUC": by_degree,
        "spam F": measure(spam[judged], called[judged]).f,
        "F of rest": measure(spam[rest], called[rest]).f,
        "grey F": measure(identity[judged] == GREY, (found["verdict"] == "grey")[judged]).f,
        **{
            f"F {low}-{low + 1}": _band_f(spam, called, (degree == low) | (degree == low + 1))
            for low in (1, 3)
        },
        "ring F": pairwise_f(*(ring[rest] for ring in rings)),
        "calibration": np.abs(np.bincount(bins, chance - spam[judged])).sum() / judged.sum(),
        **baseline_scores(world, judged, published=seed == 0),
    }


def _band_f(spam, called, band):
    return measure(spam[band], called[band]).f if spam[band].any() else np.nan


def main(data, scratch, names):
    real, tables = {name: network(data, name) for name in NETWORKS}, {}
    scratch.mkdir(exist_ok=True)
    for name in names:
        model = model_without(name, real, scratch)
        found = assess(Evidence(real[name]), model).workers.query("requesters >= @JUDGED")
        print(
            f"Untouched {name}: {(found['verdict'] == 'spam').sum()} of {len(found)} called spam", flush=True
        )
        flagged = found.index[found["verdict"] == "spam"]
        if not (path := scratch / f"{name}.csv").exists():
            families = [*PATTERNS, *left_out(name)]
            trials = [
                trial(real[name], family, seed, model, flagged)
                for family in families
                for seed in range(SEEDS)
            ]
            pd.DataFrame(trials).to_csv(path, index=False)
        tables[name] = pd.read_csv(path).groupby("family", sort=False).mean()
    table = pd.concat(tables)
    table.insert(0, "counts", table[["rate AUC", "degree AUC"]].max(axis=1) <= HIDDEN)
    print(table.round(3).to_string())
    unseen = table["counts"] & ~table.index.isin(list(PATTERNS), level="family")
    means = {"left-out tricks that count": table[unseen].mean(), "all": table.mean()}
    print(pd.DataFrame(means).T.round(3).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or NETWORKS)
