"""One requester's trust in one worker or in all of them, by any of the three routes, and the paths behind it."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.network.bipartite import Network
from trusttrace.analytics.trust.paths import PathSums, check_hops
from trusttrace.analytics.trust.pheromone import path_pheromone
from trusttrace.analytics.trust.sot import strength_of_trust, trust_table
from trusttrace.analytics.trust.walks import Walker, check_walks
from trusttrace.errors import InputError
from trusttrace.graph import facts
from trusttrace.graph import trust as in_cypher
from trusttrace.jobs.session.context import Context
from trusttrace.options.trust import Route
from trusttrace.progress import log, step

FEW_ARRIVALS = 30
"""With fewer walks than this at the worker, the standard error is itself a guess."""
RANKED_DECIMALS = 14
"""Beyond these the routes differ by rounding, which must not decide who is listed, or in what order."""


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}.")


def all_time_network(context: Context) -> Network:
    """The network that TRUSTS and DISTRUSTS hold. It takes no time window, so that the routes agree."""
    with step("Reading transactions"):
        return facts.transactions(context.graph).network()


def _exact_sums(context: Context, requester: str, hops: int) -> tuple[pd.Index, PathSums]:
    """The workers, and the sums to each."""
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(all_time_network, context)
        # numba takes as long to import as the network to read, and the other routes do without it.
        from trusttrace.analytics.trust.path_sums import requester_sums

        network = reading.result()
    return network.workers, requester_sums(LocalEdges(network), network.requesters.get_loc(requester), hops)


def _check_pair(context: Context, requester: str, worker: str, hops: int) -> None:
    check_hops(hops)
    in_cypher.require(context.graph, "requester", requester)
    in_cypher.require(context.graph, "worker", worker)


def trust(
    context: Context, requester: str, worker: str, hops: int, method: Route, walks: int, seed: int
) -> pd.DataFrame:
    check_walks(walks, seed)
    _check_pair(context, requester, worker, hops)
    if method == "cypher":
        with step("Following paths in Neo4j"):
            return in_cypher.pair_trust(context.graph, requester, worker, hops)
    if method == "exact":
        workers, sums = _exact_sums(context, requester, hops)
        return trust_table(sums.of(workers.get_loc(worker)))
    network = all_time_network(context)
    number = network.workers.get_loc(worker)
    walked = Walker(network).sums(network.requesters.get_loc(requester), number, hops, walks, seed)
    for hop in range(1, hops + 1):
        if walked.sums.total[hop] and walked.arrivals[hop] < FEW_ARRIVALS:
            log.warning(
                "At hop %d only %d of %s walks reached the worker, too few to trust the standard error. "
                "Take more --walks, or --method exact.",
                *(hop, walked.arrivals[hop], f"{walks:,}"),
            )
    return trust_table(walked.sums).assign(stderr=walked.stderr)


def ranked_workers(
    context: Context, requester: str, hops: int, method: Route, walks: int, seed: int, limit: int | None
) -> pd.DataFrame:
    check_hops(hops)
    check_walks(walks, seed)
    check_limit(limit)
    in_cypher.require(context.graph, "requester", requester)
    if method == "cypher":
        with step("Following paths in Neo4j"):
            table = in_cypher.strengths(context.graph, requester, hops)
    elif method == "exact":
        workers, sums = _exact_sums(context, requester, hops)
        table = pd.DataFrame({"sot": strength_of_trust(sums)[:, hops]}, workers.rename("worker"))
    else:
        network = all_time_network(context)
        sot, stderr = Walker(network).strengths(network.requesters.get_loc(requester), hops, walks, seed)
        table = pd.DataFrame({"sot": sot, "stderr": stderr}, network.workers.rename("worker"))
    table = table[table["sot"].round(RANKED_DECIMALS) != 0].sort_index()
    if table.empty:
        log.info("The requester %r trusts nobody, so no path starts from it.", requester)
    ranked = table.sort_values(
        "sot", ascending=False, kind="stable", key=lambda sot: sot.round(RANKED_DECIMALS)
    )
    return ranked.iloc[:limit]


def trust_paths(context: Context, requester: str, worker: str, hops: int) -> pd.DataFrame:
    _check_pair(context, requester, worker, hops)
    paths = in_cypher.shortest_paths(context.graph, requester, worker, hops)
    paths["hop"] = [len(values) // 2 for values in paths["direct_trust"]]
    paths["pheromone"] = list(map(path_pheromone, paths["direct_trust"], paths["trustworthy"]))
    table = paths[["hop", "trustworthy", "pheromone", "path", "direct_trust"]]
    return table.sort_values(["hop", "pheromone"], ascending=[True, False], ignore_index=True)
