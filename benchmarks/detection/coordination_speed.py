"""CPU seconds to look for lockstep and timing in generated transactions, beside Fraudar.

python -m benchmarks.detection.coordination_speed [TRANSACTIONS ...]
"""

import sys
import time

from benchmarks.generated import generated
from trusttrace.analytics.baselines.fraudar import fraudar
from trusttrace.analytics.detection.coordination.findings import find_coordination
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.tallies import tally_both


def seconds(count: int) -> dict[str, float]:
    edges = LocalEdges(network := generated(count).network())
    tally_both(edges)  # a screen has arranged the edges by then
    found = {}
    for name, search, given in (("ours", find_coordination, edges), ("Fraudar", fraudar, network)):
        began = time.process_time()
        search(given)
        found[name] = round(time.process_time() - began, 1)
    return found


if __name__ == "__main__":
    seconds(10_000)  # compiles the kernels
    for count in map(int, sys.argv[1:] or (10**6, 10**7)):
        print(f"{count:,}", seconds(count), flush=True)
