"""How well the screen does on this graph: against people's labels, or on rings planted in a copy of it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.identities import IDENTITIES
from trusttrace.errors import InputError
from trusttrace.graph import facts
from trusttrace.ids import not_in_graph
from trusttrace.jobs.review.label_files import read_labels
from trusttrace.jobs.screening.assess import Evidence, assess
from trusttrace.jobs.screening.gathering import gather
from trusttrace.jobs.session.context import Context
from trusttrace.models.detector.model import id_hashes, load
from trusttrace.models.simulation.attacks import FAMILIES
from trusttrace.models.simulation.simulator import JUDGED, plan, plant, requester_counts
from trusttrace.models.training.choice import TRAINED
from trusttrace.models.training.scorecard import plot_curves, scorecard
from trusttrace.options import Source
from trusttrace.progress import log, step

PLANTED_SHARE = 0.05
ENOUGH_PLANTED, MOST_COPIES = 300, 10
"""A small graph holds few rings, so they are planted in several copies of it."""
FEWEST_JUDGED = 20


def evaluate(
    context: Context,
    labels: Source | None = None,
    planted: bool = False,
    plot: str | Path | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Precision, recall and F by method and verdict, and then spam by threshold. The graph is not changed.

    The truth is the `labels` given, else the stored ones, else (or with `planted`) rings planted in a copy.
    """
    if planted and labels is not None:
        raise InputError("Give labels or --planted, not both.")
    truth = None if planted else _labels(context, labels)
    evidence = gather(context)
    judged = _on_planted(context, evidence, seed) if truth is None else _on_labels(context, evidence, truth)
    if plot is None and context.workspace.root.is_dir():
        plot = context.workspace.root / "evaluation.png"
    if plot is not None:
        plot_curves(judged, Path(plot))
        log.info("The plot is in %s.", plot)
    return scorecard(judged, context.settings.threshold)


def _labels(context: Context, source: Source | None) -> pd.Series | None:
    if source is None:
        stored = facts.labels(context.graph)
        if len(stored) and not _has_both(stored):
            log.warning("The stored labels are all of one class, so rings are planted instead.")
        return stored if _has_both(stored) else None
    role, rows = read_labels(source)
    if role != "worker":
        raise InputError("Evaluation takes labels of workers, in a column named worker.")
    return rows.set_index("id")["decision"]


def _has_both(truth: pd.Series) -> bool:
    return bool((truth == "spam").any() and (truth != "spam").any())


def _judged(context: Context, evidence: Evidence) -> pd.DataFrame:
    models, threshold = context.workspace.models, context.settings.threshold
    refused = (
        assess(replace(evidence, answer_findings=None), method="crowddefense").workers["verdict"] == "spam"
    )
    return assess(evidence, models, threshold).workers.assign(refused=refused)


def _on_labels(context: Context, evidence: Evidence, truth: pd.Series) -> pd.DataFrame:
    if unknown := truth.index.difference(evidence.network.workers).tolist():
        raise not_in_graph("worker", unknown)
    # Every label is hidden from the screen: a confirmed ring's requesters would give its workers away.
    judged = _judged(context, replace(evidence, labels={}))
    if (trained := context.workspace.models / TRAINED).exists():
        taught = np.isin(id_hashes(truth.index), load(trained).taught)
        truth = truth[~taught]
        log.info("Leaving out %s labels that the model was trained on.", f"{taught.sum():,}")
    if not _has_both(truth):
        raise InputError(
            "The labels are all of one class. Evaluation needs some spam, and some that are not."
        )
    log.info("Evaluated on %s labels, which were hidden from the screen.", f"{len(truth):,}")
    return judged.loc[truth.index].assign(truth=truth)


def _on_planted(context: Context, evidence: Evidence, seed: int) -> pd.DataFrame:
    network = evidence.network
    if (real := int((requester_counts(network) >= JUDGED).sum())) < FEWEST_JUDGED:
        raise InputError(
            f"Planting rings needs {FEWEST_JUDGED} workers with {JUDGED} or more requesters, and the graph "
            f"has {real}. Give labels to evaluate on instead."
        )
    # Whoever is suspect or labelled already may be in a real ring, and can't stand for the honest.
    before = assess(evidence, context.workspace.models, context.settings.threshold).workers
    doubtful = before.index[before["verdict"].isin(["spam", "grey"])]
    doubtful = doubtful.union(evidence.labels.get("worker", pd.Series()).index.astype("str"))
    rng, copies = np.random.default_rng(seed), []
    for _ in range(min(int(np.ceil(ENOUGH_PLANTED / (PLANTED_SHARE * real))), MOST_COPIES)):
        with step("Planting rings"):
            world = plant(network, plan(network, FAMILIES, PLANTED_SHARE, rng), rng)
        judged = _judged(context, replace(evidence, network=world.network, answer_findings=None))
        judged["truth"] = np.array(IDENTITIES)[world.workers["identity"]]
        copies.append(judged[(judged["requesters"] >= JUDGED) & ~judged.index.isin(doubtful)])
    log.info(
        "Evaluated on rings planted in a copy of the graph, on workers with %s or more requesters. Real "
        "workers count as honest, except for %s who are suspect or labelled already and were left out.",
        JUDGED,
        f"{len(doubtful):,}",
    )
    return pd.concat(copies)
