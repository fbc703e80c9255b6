"""Requesters who judge workers alike."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from trusttrace.analytics.similarity.explicit import DECIMALS, FLAT, HUB_SAMPLE, NEAREST, Similarity
from trusttrace.analytics.similarity.implicit import all_implicit, implicit_by_paths, implicit_by_walks
from trusttrace.analytics.trust.pheromone import check_hops
from trusttrace.analytics.trust.walks import check_walks
from trusttrace.errors import InputError
from trusttrace.graph import trust as in_cypher
from trusttrace.jobs.session.context import Context
from trusttrace.jobs.trust.pair import all_time_network, check_method
from trusttrace.options.trust import EdgeKind, Route
from trusttrace.progress import advance, log, step

STORED = 5
REQUESTERS_A_WRITE = 2000


def _explicit(context: Context, method: Route, kind: EdgeKind) -> Callable[[str], pd.Series]:
    """A function from a requester to its positive similarities by id, the largest first."""
    if method == "cypher":

        def unsorted(requester: str) -> pd.Series:
            return in_cypher.similarities(context.graph, requester, kind, FLAT).round(DECIMALS)
    else:
        network = all_time_network(context)
        similarity = Similarity(network, kind)

        def unsorted(requester: str) -> pd.Series:
            others, values = similarity.explicit(network.requesters.get_loc(requester))
            return pd.Series(values, network.requesters[others])

    def explicit(requester: str) -> pd.Series:
        found = unsorted(requester)
        return found[found > 0].sort_index().sort_values(ascending=False, kind="stable")

    return explicit


def similar(
    context: Context,
    requester: str,
    hops: int = 2,
    method: Route = "exact",
    kind: EdgeKind = "trust",
    limit: int | None = None,
    walks: int = 20_000,
    seed: int = 0,
) -> pd.DataFrame:
    """The requesters like this one, the most similar first: `similarity` and `implicit`. Walks add `stderr`."""
    check_method(method)
    check_hops(hops, least=1)
    check_walks(walks, seed)
    if kind not in ("trust", "distrust"):
        raise InputError(f"The kind must be trust or distrust, not {kind!r}.")
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}.")
    in_cypher.require(context.graph, "requester", requester := str(requester))
    explicit = _explicit(context, method, kind)
    with step("Comparing requesters"):
        own = explicit(requester)

        def nearest(id: str) -> dict[str, float]:
            return (own if id == requester else explicit(id)).head(NEAREST).to_dict()

        if method == "walk":
            found = implicit_by_walks(nearest, requester, hops, walks, seed)
            chains = pd.DataFrame(found.values(), list(found), ["implicit", "stderr"], float)
        else:
            chains = pd.Series(implicit_by_paths(nearest, requester, hops), dtype=float).to_frame("implicit")
    table = pd.concat([own.rename("similarity"), chains], axis=1).fillna(0.0).rename_axis("requester")
    if table.empty:
        log.info("No other requester judges the workers that %r %ss as it does.", requester, kind)
    return table.sort_index().sort_values(["similarity", "implicit"], ascending=False).iloc[:limit]


def store_similar(context: Context, limit: int = STORED) -> pd.DataFrame:
    """Store each requester's `limit` nearest as :SIMILAR, in place of any stored before, and return them."""
    if not 1 <= limit <= NEAREST:
        raise InputError(f"From 1 to {NEAREST} similar requesters can be stored for each, not {limit}.")
    with context.writing() as graph:
        network = all_time_network(context)
        ids = network.requesters
        with step("Comparing requesters"):
            nearest = Similarity(network, hub_sample=HUB_SAMPLE).all_nearest()
        ranked = nearest.tocoo(copy=True)  # before SciPy sorts the rows by column
        kept = np.arange(ranked.nnz) - nearest.indptr[ranked.row] < limit
        row, other, similarity = ranked.row[kept], ranked.col[kept], ranked.data[kept]
        implicit = np.zeros(len(row))
        with step("Storing similar requesters"):
            for start in range(0, len(ids), REQUESTERS_A_WRITE):
                share = slice(start, min(start + REQUESTERS_A_WRITE, len(ids)))
                bounds = np.searchsorted(row, np.arange(share.start, share.stop + 1))
                part = slice(bounds[0], bounds[-1])
                if bounds[-1] > bounds[0]:
                    implicit[part] = all_implicit(nearest, share)[row[part] - start, other[part]]
                near = list(
                    zip(ids[other[part]], similarity[part].tolist(), implicit[part].tolist(), strict=True)
                )
                runs = (near[first:end] for first, end in pairwise(bounds - bounds[0]))
                graph.write(
                    "trust/similar/store",
                    rows=[{"id": id, "nearest": run} for id, run in zip(ids[share], runs, strict=True)],
                )
                advance(share.stop, len(ids))
    log.info(
        "Stored %s :SIMILAR relationships for %s requesters.", f"{len(row):,}", f"{len(np.unique(row)):,}"
    )
    columns = {"similar": ids[other], "similarity": similarity, "implicit": implicit}
    return pd.DataFrame(columns, ids[row].rename("requester"))
