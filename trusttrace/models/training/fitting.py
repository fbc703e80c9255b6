"""Training a model from nothing, one pass after another.

Each pass learns from what the passes before it really believed, mistakes included.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

from trusttrace.analytics.detection.identities import HONEST
from trusttrace.models.detector.clnet import CLnet6, fit
from trusttrace.models.detector.model import TURNS, Judging, Model, Weights
from trusttrace.models.training.curriculum import Example
from trusttrace.options import Role
from trusttrace.progress import advance, step

RATE = 6e-3
DULL = 0.1
"""The interest of an honest node that nobody suspects."""


def _trained(
    role: Role,
    examples: Sequence[Example],
    shown: Iterable[tuple[list[np.ndarray], np.ndarray | float]],
    steps: int,
) -> Weights:
    """One pass's weights. `shown` gives each example's inputs, and how far each of its nodes was suspected."""
    rng = np.random.default_rng(0)
    typical = np.median([np.quantile(example.weight[role], 0.95) for example in examples])
    rows = []
    for example, (inputs, suspected) in zip(examples, shown, strict=True):
        identity, weight = example.identity[role], example.weight[role]
        interest = np.where(identity == HONEST, np.clip(10 * suspected, DULL, 1), 1)
        chance = np.minimum(8 * interest * weight / typical, 1)
        kept = np.flatnonzero(rng.random(len(chance)) < chance)
        chosen = [values[kept].astype(np.float16) for values in inputs]
        rows.append([*chosen, identity[kept], weight[kept] / chance[kept], interest[kept]])
    *inputs, identity, weight, interest = map(np.concatenate, zip(*rows, strict=True))
    network = CLnet6(inputs[1].shape[1:] if len(inputs) > 1 else None, inputs[0].shape[1])
    honest = weight * (identity == HONEST)
    network.scale_to(rng.choice(len(honest), 20_000, p=honest / honest.sum()), *inputs)
    return fit(
        network, dict(zip(("profile", "wtm"), inputs, strict=False)), identity, weight, interest, steps, RATE
    )


def train(source: Iterable[Example], steps: int) -> Model:
    torch.manual_seed(0)
    with step("Planting rings"):
        examples = list(source)
    with step("Training CLnet-6"):
        shown = (
            ([each.features.profile["worker"], np.asarray(each.features.wtm)], DULL / 3) for each in examples
        )
        stages = [_trained("worker", examples, shown, steps)]
        judgings = [Judging(each.features, each.labels, stages[0]) for each in examples]
    with step("Training the later passes"):
        for role in TURNS:
            advance(len(stages) - 1, len(TURNS))
            told = (([each.columns(role)], 1 - each.beliefs[role][:, HONEST]) for each in judgings)
            stages.append(_trained(role, examples, told, steps))
            for judging in judgings:
                judging.advance(role, stages[-1])
    return Model(stages, np.zeros(0, np.uint64), {})
