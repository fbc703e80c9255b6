"""Requesters who judge workers alike."""

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import Network
from trusttrace.analytics.similarity.explicit import HUB_SAMPLE, NEAREST, NOBODY, Similarity
from trusttrace.analytics.similarity.implicit import implicit_by_paths, implicit_by_walks, implicit_of_nearest
from trusttrace.analytics.trust.paths import check_hops
from trusttrace.analytics.trust.walks import check_walks
from trusttrace.errors import InputError
from trusttrace.graph import trust as in_cypher
from trusttrace.jobs.session.context import Context
from trusttrace.jobs.trust.pair import all_time_network, check_limit
from trusttrace.options.trust import EdgeKind, Route
from trusttrace.progress import log, step


def similar(
    context: Context,
    requester: str,
    hops: int,
    method: Route,
    kind: EdgeKind,
    limit: int | None,
    walks: int,
    seed: int,
) -> pd.DataFrame:
    check_hops(hops, least=1)
    check_walks(walks, seed)
    check_limit(limit)
    in_cypher.require(context.graph, "requester", requester)
    with step("Comparing requesters"):
        if method == "cypher":
            table = in_cypher.similarities(context.graph, requester, hops, kind, NEAREST)
        else:
            network = all_time_network(context)
            table = _in_memory(network, requester, hops, kind, walks if method == "walk" else None, seed)
    if table.empty:
        log.info("No other requester judges the workers that %r %ss as it does.", requester, kind)
    return table.sort_index().sort_values(["similarity", "implicit"], ascending=False).iloc[:limit]


def _in_memory(
    network: Network, requester: str, hops: int, kind: EdgeKind, walks: int | None, seed: int
) -> pd.DataFrame:
    similarity, start = Similarity(network, kind), network.requesters.get_loc(requester)

    def nearest(number: int) -> dict[int, float]:
        return dict(zip(*similarity.nearest(number), strict=True))

    if walks is None:
        chains = pd.Series(implicit_by_paths(nearest, start, hops), dtype=float).to_frame("implicit")
    else:
        found = implicit_by_walks(nearest, start, hops, walks, seed)
        chains = pd.DataFrame(found.values(), list(found), ["implicit", "stderr"], float)
    others, values = similarity.explicit(start)
    table = pd.concat([pd.Series(values, others, name="similarity"), chains], axis=1).fillna(0.0)
    return table.set_axis(network.requesters[table.index.astype(int)].rename("requester"))


def store_similar(context: Context, limit: int) -> pd.DataFrame:
    if not 1 <= limit <= NEAREST:
        raise InputError(f"From 1 to {NEAREST} similar requesters can be stored for each, not {limit}.")
    with context.writing() as graph, graph.helpers(1) as pool:
        stored = pool.submit(in_cypher.stored_similar, graph)
        network = all_time_network(context)
        with step("Comparing requesters"):
            nearest = Similarity(network, hub_sample=HUB_SAMPLE).all_nearest()
            kept = row, _ = np.nonzero(nearest.others[:, :limit] != NOBODY)
            values = {"similarity": nearest.values[kept], "implicit": implicit_of_nearest(nearest)[kept]}
            table = pd.DataFrame({"requester": row, "similar": nearest.others[kept]} | values)
        with step("Storing similar requesters"):
            in_cypher.store_similar(graph, table, stored.result())
    log.info(
        "Stored %s :SIMILAR relationships for %s requesters.", f"{len(row):,}", f"{len(np.unique(row)):,}"
    )
    ids = {end: network.requesters[table[end]] for end in ("requester", "similar")}
    return table.assign(**ids).set_index("requester")
