"""One requester's trust in one worker, by any of the three routes, and the paths behind it."""

from typing import get_args

import pandas as pd

from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.network.bipartite import Network
from trusttrace.analytics.trust.pheromone import check_hops, trust_table
from trusttrace.analytics.trust.walks import WALKS, Walker, check_walks
from trusttrace.errors import InputError
from trusttrace.graph import facts
from trusttrace.graph import trust as in_cypher
from trusttrace.jobs.session.context import Context
from trusttrace.options.trust import Route
from trusttrace.progress import log, step

FEW_ARRIVALS = 30
"""With fewer walks than this at the worker, the standard error is itself a guess."""


def check_method(method: str) -> None:
    if method not in get_args(Route):
        raise InputError(f"The method must be exact, cypher or walk, not {method!r}.")


def all_time_network(context: Context) -> Network:
    """The network that TRUSTS and DISTRUSTS hold. It takes no time window, so that the routes agree."""
    with step("Reading transactions"):
        return facts.transactions(context.graph).network()


def _pair(context: Context, requester: str, worker: str, hops: int) -> tuple[str, str]:
    check_hops(hops)
    in_cypher.require(context.graph, "requester", str(requester))
    in_cypher.require(context.graph, "worker", str(worker))
    return str(requester), str(worker)


def trust(
    context: Context,
    requester: str,
    worker: str,
    hops: int = 2,
    method: Route = "exact",
    walks: int = WALKS,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each hop from 0: trace, positive, penalty, total, pheromone and SOT. Walks add `stderr`."""
    check_method(method)
    check_walks(walks, seed)
    requester, worker = _pair(context, requester, worker, hops)
    if method == "cypher":
        with step("Following paths in Neo4j"):
            return trust_table(in_cypher.path_sums(context.graph, requester, worker, hops))
    network = all_time_network(context)
    ends = network.requesters.get_loc(requester), network.workers.get_loc(worker)
    if method == "exact":
        from trusttrace.analytics.trust.traces import pair_sums

        return trust_table(pair_sums(LocalEdges(network), *ends, hops))
    walked = Walker(network).sums(*ends, hops, walks, seed)
    for hop in range(1, hops + 1):
        if walked.sums.total[hop] and walked.arrivals[hop] < FEW_ARRIVALS:
            log.warning(
                "At hop %d only %d of %s walks reached the worker, too few to trust the standard error. "
                "Take more --walks, or --method exact.",
                *(hop, walked.arrivals[hop], f"{walks:,}"),
            )
    return trust_table(walked.sums).assign(stderr=walked.stderr)


def trust_paths(context: Context, requester: str, worker: str, hops: int = 2) -> pd.DataFrame:
    """The ten shortest paths between the two, each with its pheromone."""
    rows = []
    for path in in_cypher.shortest_paths(context.graph, *_pair(context, requester, worker, hops), hops):
        *leading, last = values = path["values"]
        if path["trustworthy"]:
            pheromone = sum(values) / len(values)
        else:
            pheromone = -sum(leading) / len(leading) if leading else last - 1
        rows.append((len(values) // 2, path["trustworthy"], pheromone, path["ids"], values))
    table = pd.DataFrame(rows, columns=["hop", "trustworthy", "pheromone", "path", "direct_trust"])
    return table.sort_values(["hop", "pheromone"], ascending=[True, False], ignore_index=True)
