"""Train the shipped model: python -m benchmarks.detection.ship [OUT]"""

import sys
from pathlib import Path

from trusttrace.models.detector.model import SHIPPED
from trusttrace.models.simulation.attacks import FAMILIES
from trusttrace.models.training.curriculum import examples
from trusttrace.models.training.fitting import train

WORLDS, STEPS, SEED = 1000, 8000, 0

if __name__ == "__main__":
    model = train(examples(FAMILIES, WORLDS, SEED), STEPS)
    model.save(Path(sys.argv[1]) if len(sys.argv) > 1 else SHIPPED)
    print(model.name)
