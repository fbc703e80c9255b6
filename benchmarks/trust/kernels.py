"""All WTMs beside their peers, and the kernel's precision.

    python -m benchmarks.trust.kernels DATA [--transactions N] [--only PART ...]

Each side starts from its own ready-built form of the graph. Ours uses every core; the peers have no threads.
"""

import argparse
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import neo4j
import numpy as np
import pandas as pd
from scipy import sparse

import trusttrace
from benchmarks import networks
from benchmarks.generated import generated
from benchmarks.trust.plain_traces import PlainTraces
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.traces import group_traces
from trusttrace.analytics.trust.walks import Walker
from trusttrace.errors import DatabaseError
from trusttrace.machine import thread_count

GROUPS, HOPS = 32, 2
SAMPLE = 20
CYPHER_SECONDS = 2

# Only the longest paths, and so less than a WTM needs. One MATCH never uses an edge twice, hence the second.
ENUMERATION = """
MATCH (:Requester {id: $id})-[a:TRUSTS]->()<-[b:TRUSTS]-()-[c:TRUSTS]->()<-[d:TRUSTS]-(last)
MATCH (last)-[e:TRUSTS|DISTRUSTS]->(worker) WHERE e <> d
WITH worker, type(e) AS kind,
     sum(a.direct_trust + b.direct_trust + c.direct_trust + d.direct_trust + e.direct_trust) AS trust
RETURN count(*) AS cells, sum(trust) AS trust
"""


def timed(name, run, repeats=3):
    """The least wall time."""
    times = []
    for _ in range(repeats):
        wall, processor = time.perf_counter(), time.process_time()
        run()
        times.append((time.perf_counter() - wall, time.process_time() - processor))
    wall, processor = np.min(times, axis=0)
    print(f"  {name}: {wall:.3f} s ({processor:.3f} s of CPU)", flush=True)
    return wall


def random_groups(network):
    return np.random.default_rng(0).permutation(len(network.requesters)) % GROUPS


def sampled(network):
    return np.random.default_rng(0).choice(len(network.requesters), SAMPLE, replace=False)


def kernel_seconds(network):
    return timed("all WTMs", partial(group_traces, LocalEdges(network), random_groups(network), GROUPS, HOPS))


def precision(network):
    group = random_groups(network)
    traces = group_traces(LocalEdges(network), group, GROUPS, HOPS)
    for hop, plain in enumerate(PlainTraces(network).matrices(group, GROUPS, HOPS)):
        error = np.abs(traces.positive[:, hop] - traces.penalty[:, hop] - plain).max() / np.abs(plain).max()
        print(f"  hop {hop}: off plain float64 by {error:.1e} of the largest trace")


def products(network):
    ours, group = kernel_seconds(network), random_groups(network)
    peer = timed("plain SciPy, float64", partial(list, PlainTraces(network).matrices(group, GROUPS, HOPS)), 1)
    for dtype in ("float64", "float32"):
        matrix = sparse.csr_array((network.direct_trust.astype(dtype), (network.requester, network.worker)))
        seconds = [
            timed(f"one {dtype} product, {name}", partial(m.dot, np.ones((m.shape[1], GROUPS), dtype)))
            for name, m in (("to requesters", matrix), ("to workers", matrix.T.tocsr()))
        ]
        product = np.mean(seconds)
        print(f"  => in mean {dtype} products: ours {ours / product:.1f}, plain {peer / product:.0f}")


def walks(network):
    """Each sampled requester walks until its easiest cell, its largest last-hop trace, has a 1% error."""
    ours, walker, edges, seconds = kernel_seconds(network), Walker(network), LocalEdges(network), []
    for requester in sampled(network):
        alone = np.where(np.arange(len(network.requesters)) == requester, 0, -1)
        traces = group_traces(edges, alone, 1, HOPS)
        trace = (traces.positive - traces.penalty)[:, HOPS, 0]
        times = [time.perf_counter()]
        for count in (2, 200_000):  # the first measures the set-up, which is left out
            error = walker.sums(requester, trace.argmax(), HOPS, count).stderr[HOPS]
            times.append(time.perf_counter())
        spent = np.diff(times, 2)[0]
        seconds.append(spent * (error / (0.01 * trace.max())) ** 2 if trace.max() > 0 else 0)
    whole = np.mean(seconds) * len(network.requesters)
    print(f"  => walks, from {SAMPLE} requesters: {whole:,.0f} s, {whole / ours:,.0f} times ours")


def cypher(network):
    """A query that is stopped counts as if it had finished, so this is a lower bound."""
    ours, seconds, stopped = kernel_seconds(network), [], 0
    ends = {"requester": network.requesters[network.requester], "worker": network.workers[network.worker]}
    with TemporaryDirectory() as folder, trusttrace.open(Path(folder, "workspace")) as trust:
        try:
            trust.load(pd.DataFrame(ends).assign(rating=network.direct_trust), scale="0:1")
            trust.context.graph.run(ENUMERATION, {"id": ""})  # planned once, off the clock
            for requester in network.requesters[sampled(network)]:
                started = time.perf_counter()
                try:
                    trust.context.graph.run(
                        neo4j.Query(ENUMERATION, timeout=CYPHER_SECONDS), {"id": requester}
                    )
                except DatabaseError as error:
                    if "TransactionTimedOut" not in str(error):
                        raise
                    stopped += 1
                seconds.append(min(time.perf_counter() - started, CYPHER_SECONDS))
        finally:
            trust.context.server.stop()
    whole = np.mean(seconds) * len(network.requesters)
    print(
        f"  => Cypher, from {SAMPLE} requesters ({stopped} stopped at {CYPHER_SECONDS} s): "
        f"over {whole:,.0f} s, {whole / ours:,.0f} times ours"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--transactions", type=int, default=10_000_000)
    parts = [precision, products, walks, cypher]
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in parts])
    options = parser.parse_args()
    graphs = {
        "Epinions": (lambda: networks.network(options.data, "epinions"), [precision, walks, cypher]),
        "generated": (lambda: generated(options.transactions).network(), [products, walks]),
    }
    for name, (build, parts) in graphs.items():
        if parts := [part for part in parts if not options.only or part.__name__ in options.only]:
            network = build()
            for part in parts:
                print(f"{part.__name__} on {name}: {len(network.worker):,} edges, {thread_count()} threads")
                part(network)


if __name__ == "__main__":
    main()
