"""`recommend` under attack, around a hub, and from a running server.

python -m benchmarks.picking.recommendations DATA [rings] [hub] [server]
"""

import os
import secrets
import subprocess
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import httpx
import numpy as np
import pandas as pd

import trusttrace
from benchmarks import networks
from benchmarks.picking.predictions import screened
from trusttrace.analytics.network.bipartite import Network, Transactions
from trusttrace.analytics.recommend.opinions import UNTYPED, Opinions
from trusttrace.models.recommender.ranker import Ranker
from trusttrace.models.simulation.simulator import JUDGED, SPAM, plan, plant

ASKERS, TOP = 100, 10


def as_transactions(network: Network) -> Transactions:
    ids = network.requesters, network.workers, network.threshold, network.same_ids
    return Transactions(
        *ids, network.requester, network.worker, network.direct_trust, network.last_time, network.pay
    )


def attacked(data: Path, name: str, seed: int) -> dict[str, float]:
    """Rings of patterns A to C, 5% of the judged workers in all. Half of them have spotless records."""
    rng, network = np.random.default_rng(seed), networks.network(data, name)
    planned = plan(network, ["pattern-a", "pattern-b", "pattern-c"], 0.05, rng)
    halves = [replace(ring, workers=max(ring.workers // 2, 3)) for ring in planned]
    world = plant(network, [*halves, *(replace(ring, approval=(0.999, 1.0)) for ring in halves)], rng)
    work, planted = as_transactions(world.network), world.workers["identity"] == SPAM
    eligibility = screened(work)
    ranker = Ranker.learnt(Opinions.of(work, eligibility.reliable))
    active = np.bincount(work.requester) >= JUDGED
    askers = rng.choice(np.flatnonzero(active & (world.requesters["ring"] < 0)), ASKERS, replace=False)
    offered = [w for r in askers for w in ranker.rank(r, UNTYPED, eligibility.offered, TOP, "").index]
    records = pd.Series(work.outcome > 0.5).groupby(work.workers[work.worker]).agg(["mean", "size"])
    records = records[records["size"] >= JUDGED]
    best = records.index[records["mean"] >= records["mean"].nlargest(TOP).min()]
    rated = pd.Series(work.outcome).groupby(work.workers[work.worker]).mean()[records.index]
    return {
        "planted workers": planted.sum(),
        "missed by the screen": (planted & eligibility.offered).sum(),
        "% of our top 10": 100 * planted[offered].mean(),
        "% of the top by approval rate": 100 * planted[best].mean(),  # ties are drawn at random
        "% of the top by mean rating": 100 * planted[rated.index[rated >= rated.nlargest(TOP).min()]].mean(),
        "distinct workers offered": len(set(offered)),
    }


def rings(data: Path) -> None:
    runs = [*(("bitcoin", seed) for seed in range(5)), ("epinions", 0)]
    print(pd.DataFrame({run: attacked(data, *run) for run in runs}).round(2).to_string())


def hub(data: Path) -> None:
    """Every requester has one worker in common, and four others."""
    for requesters in (2_000, 25_000, 50_000, 100_000):  # the first only warms up
        rng = np.random.default_rng(0)
        worker = np.column_stack(
            [np.zeros(requesters, int), rng.integers(1, requesters // 5, (requesters, 4))]
        ).ravel()
        columns = {
            "requester": np.arange(requesters).repeat(5),
            "worker": worker,
            "outcome": rng.random(len(worker)) < 0.9,
        }
        work = Transactions.from_frame(pd.DataFrame(columns))
        for method in ("blend", "crowdrec"):
            tracemalloc.start()
            ranker = Ranker.learnt(Opinions.of(work), method)
            ranker.rank(0, UNTYPED, np.ones(len(work.workers), bool), TOP, "")
            held, peak = (size / 2**20 for size in tracemalloc.get_traced_memory())
            tracemalloc.stop()
            print(
                f"{requesters:,} requesters at the hub, {method}: holds {held:.0f} MiB, peak {peak:.0f} MiB"
            )


def server(data: Path) -> None:
    signs = networks.ratings(data, "epinions").rename(columns={"outcome": "rating"})
    with tempfile.TemporaryDirectory() as workspace, trusttrace.open(workspace) as trust:
        try:
            trust.screen(signs, scale="0:1", same_ids=True)
            time_requests(workspace, signs.sample(ASKERS, random_state=0))  # the active ask more often
        finally:
            trust.stop()


def time_requests(workspace: str, pairs: pd.DataFrame) -> None:
    command = [sys.executable, "-m", "trusttrace", "--workspace", workspace, "serve", "--port", "0"]
    environment = os.environ | {"TRUSTTRACE_TOKEN": (token := secrets.token_hex(16))}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1].partition("/?")[0]
            client = httpx.Client(
                base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=900, trust_env=False
            )

            def milliseconds(path: str) -> float:
                started = time.perf_counter()
                client.get(path).raise_for_status()
                return 1000 * (time.perf_counter() - started)

            print(
                f"The first request, which learns: {milliseconds('/api/recommendations?requester=0'):,.0f} ms"
            )
            lookups = [milliseconds(f"/api/workers/{worker}") for worker in pairs["worker"]]
            times = [milliseconds(f"/api/recommendations?requester={r}") for r in pairs["requester"]]
        finally:
            process.terminate()
    lookup, usual = np.median(lookups), np.median(times)
    print(f"Medians: lookup {lookup:.2f} ms, recommendation {usual:.0f} ms, ratio {usual / lookup:.0f}.")
    print(f"Slowest recommendation {max(times):.0f} ms.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rings, hub, server)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
