"""One requester's trust in one worker or in all of them, by any of the three routes, and the paths behind it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd

from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.network.bipartite import Network
from trusttrace.analytics.trust.paths import PathSums, check_hops, worked_example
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


def _exact_sums(network: Network, requester: str, hops: int) -> PathSums:
    from trusttrace.analytics.trust.path_sums import requester_sums  # the other routes do without numba

    return requester_sums(LocalEdges(network), network.requesters.get_loc(requester), hops)


@contextmanager
def _loading_the_kernel(method: Route) -> Iterator[None]:
    """By a first, tiny use of it. That takes as long as the block's waiting for Neo4j and reading the network."""
    with ThreadPoolExecutor(1) as pool:
        if method == "exact":
            pool.submit(_exact_sums, worked_example(), "r1", hops=0)
        yield


def _check_pair(context: Context, requester: str, worker: str, hops: int) -> None:
    check_hops(hops)
    in_cypher.require(context.graph, "requester", requester)
    in_cypher.require(context.graph, "worker", worker)


def trust(
    context: Context, requester: str, worker: str, hops: int, method: Route, walks: int, seed: int
) -> pd.DataFrame:
    check_walks(walks, seed)
    with _loading_the_kernel(method):
        _check_pair(context, requester, worker, hops)
        if method == "cypher":
            with step("Following paths in Neo4j"):
                return in_cypher.pair_trust(context.graph, requester, worker, hops)
        network = all_time_network(context)
    number = network.workers.get_loc(worker)
    if method == "exact":
        return trust_table(_exact_sums(network, requester, hops).of(number))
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
    else:
        network = all_time_network(context)
        table = pd.DataFrame(index=network.workers.rename("worker"))
        if method == "exact":
            table["sot"] = strength_of_trust(_exact_sums(network, requester, hops))[:, hops]
        else:
            number = network.requesters.get_loc(requester)
            table["sot"], table["stderr"] = Walker(network).strengths(number, hops, walks, seed)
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
