"""Train the shipped model: python -m benchmarks.detection.ship [OUT]"""

import sys
from pathlib import Path

from trusttrace.models.detector.model import SHIPPED
from trusttrace.models.simulation.attacks import FAMILIES
from trusttrace.models.training.combining import with_combiner
from trusttrace.models.training.curriculum import examples
from trusttrace.models.training.fitting import train


def trained(families, worlds=1000, steps=8000):
    """CLnet-6, and then the combiner, on other worlds."""
    model = train(examples(families, worlds, seed=0), steps)
    return with_combiner(model, examples(families, round(0.6 * worlds), seed=1), 4000)


if __name__ == "__main__":
    model = trained(FAMILIES)
    model.save(Path(sys.argv[1]) if len(sys.argv) > 1 else SHIPPED)
    print(model.name)
