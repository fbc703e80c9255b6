"""Innocents who look like a ring, or whom one touches: python -m benchmarks.detection.innocents DATA [MODEL]

Prints the share called spam and grey, of workers of any degree.
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.networks import NETWORKS, network
from trusttrace.jobs.screening.assess import Evidence, assess
from trusttrace.models.detector.model import SHIPPED, load
from trusttrace.models.simulation.attacks import Ring
from trusttrace.models.simulation.pairs import counted_pairs, fresh_ids, network_of, pairs_of, side_by_side
from trusttrace.models.simulation.simulator import plant

CROWD, SEEDS = 500, 3


def with_crowd(honest, rng):
    """One new requester gives CROWD new workers up to 20 tasks each, and approves 95% of the work."""
    crowd, decided = fresh_ids(CROWD, rng), rng.integers(1, 21, CROWD)
    ends = np.full(CROWD, len(honest.requesters)), len(honest.workers) + np.arange(CROWD)
    pairs = pd.concat([pairs_of(honest), counted_pairs(*ends, rng.binomial(decided, 0.95), decided)])
    requesters, workers = honest.requesters.append(fresh_ids(1, rng)), honest.workers.append(crowd)
    return network_of(pairs, requesters, workers, honest.threshold, honest.same_ids), crowd


def cases(real):
    """Each case's name, where it is, its network, and the innocents' ids."""
    for first, second in combinations(real, 2):
        both = side_by_side(real[first], real[second])
        yield "side by side", f"{first} + {second}", both, both.workers
    for name, honest in real.items():
        yield "new crowd", name, *with_crowd(honest, np.random.default_rng(0))
        for seed in range(SEEDS):
            rng = np.random.default_rng([seed, 3])
            ring = Ring(60, bribed=0.5, attack_edges=0.3, framed=2)
            world = plant(honest, [ring] * (4 if name == "epinions" else 1), rng)
            for case, identity in (("approved unasked", 1), ("rejected unasked", 0)):
                yield (
                    case,
                    name,
                    world.network,
                    world.workers.query(f"targeted and identity == {identity}").index,
                )


def main(data, model):
    rows, screened = [], None
    for case, place, graph, innocents in cases({name: network(data, name) for name in NETWORKS}):
        if graph is not screened:
            screened, verdicts = graph, assess(Evidence(graph), model).workers["verdict"]
        called = verdicts[innocents]
        rows.append((case, place, len(called), (called == "spam").sum(), (called == "grey").sum()))
    table = (
        pd.DataFrame(rows, columns=["case", "network", "workers", "spam", "grey"])
        .groupby(["case", "network"])
        .sum()
    )
    print(
        table.assign(**{f"{v} %": 100 * table[v] / table["workers"] for v in ("spam", "grey")})
        .round(2)
        .to_string()
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), load(Path(sys.argv[2]) if sys.argv[2:] else SHIPPED))
