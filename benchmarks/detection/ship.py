"""Train the shipped model: python -m benchmarks.detection.ship DATA [OUT]"""

import sys
from pathlib import Path

from benchmarks.networks import NETWORKS, network
from trusttrace.models.detector.model import SHIPPED
from trusttrace.models.simulation.attacks import FAMILIES
from trusttrace.models.training.curriculum import lessons
from trusttrace.models.training.fitting import train

WORLDS, STEPS, SEED = 1200, 8000, 0

if __name__ == "__main__":
    real = [network(Path(sys.argv[1]), name) for name in NETWORKS]
    model = train(lessons(real, FAMILIES, WORLDS, SEED), STEPS)
    model.save(Path(sys.argv[2]) if len(sys.argv) > 2 else SHIPPED)
    print(model.name)
