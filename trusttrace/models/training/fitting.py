"""Training a model from nothing, one pass after another.

Each pass learns from what the passes before it really believed, mistakes included, and starts from the
weights of the last pass over the same side.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

from trusttrace.models.detector.clnet import CLnet6, fit
from trusttrace.models.detector.model import TURNS, Judging, Model, Weights
from trusttrace.models.detector.passes import HONEST
from trusttrace.models.training.curriculum import Lesson
from trusttrace.options import Role
from trusttrace.progress import advance, step

RATE = 6e-3
DULL = 0.1
"""The interest of an honest node that nobody suspects."""


def _trained(
    role: Role,
    lessons: Sequence[Lesson],
    shown: Iterable[tuple[list[np.ndarray], np.ndarray | float]],
    steps: int,
    start: Weights | None = None,
) -> Weights:
    """One pass's weights. `shown` gives each lesson's inputs, and how far each of its nodes was suspected."""
    rng = np.random.default_rng(0)
    typical = np.median([np.quantile(lesson.weight[role], 0.95) for lesson in lessons])
    rows = []
    for lesson, (inputs, suspected) in zip(lessons, shown, strict=True):
        identity, weight = lesson.identity[role], lesson.weight[role]
        interest = np.where(identity == HONEST, np.clip(10 * suspected, DULL, 1), 1)
        chance = np.minimum(8 * interest * weight / typical, 1)
        kept = np.flatnonzero(rng.random(len(chance)) < chance)
        chosen = [values[kept].astype(np.float16) for values in inputs]
        rows.append([*chosen, identity[kept], weight[kept] / chance[kept], interest[kept]])
    *inputs, identity, weight, interest = map(np.concatenate, zip(*rows, strict=True))
    network = CLnet6(inputs[1].shape[1:] if len(inputs) > 1 else None, inputs[0].shape[1])
    if start is not None:
        network.load_state_dict({name: torch.tensor(value) for name, value in start.items()})
    honest = weight * (identity == HONEST)
    network.scale_to(rng.choice(len(honest), 20_000, p=honest / honest.sum()), *inputs)
    return fit(
        network, dict(zip(("profile", "wtm"), inputs, strict=False)), identity, weight, interest, steps, RATE
    )


def train(source: Iterable[Lesson], steps: int) -> Model:
    torch.manual_seed(0)
    with step("Planting rings"):
        lessons = list(source)
    with step("Training CLnet-6"):
        shown = (([each.inputs.profile["worker"], each.inputs.wtm], DULL / 3) for each in lessons)
        stages = [_trained("worker", lessons, shown, steps)]
        judgings = [Judging(each.inputs, each.labels, stages[0]) for each in lessons]
    with step("Training the later passes"):
        for role in TURNS:
            advance(len(stages) - 1, len(TURNS))
            heard = (([each.columns(role)], 1 - each.beliefs[role][:, HONEST]) for each in judgings)
            stages.append(_trained(role, lessons, heard, steps, stages[-2] if len(stages) > 2 else None))
            for judging in judgings:
                judging.advance(role, stages[-1])
    return Model(stages, np.zeros(0, np.uint64))
