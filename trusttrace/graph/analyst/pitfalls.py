"""Reasons, beyond Neo4j's own warnings, why a query's answer may not mean what it seems to."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from trusttrace.graph.analyst.guard import code_of
from trusttrace.graph.analyst.id_uses import IdUses
from trusttrace.graph.analyst.query_text import Query
from trusttrace.graph.connection import Graph
from trusttrace.graph.schema import conventions
from trusttrace.ids import MOST_IDS, not_in_graph

_APPROVED = re.compile(r"\.\s*approved\b")


def pitfalls(graph: Graph, query: Query, values: Mapping[str, Any]) -> Iterator[str]:
    named = IdUses(query.statement).named_ids(values)[:MOST_IDS]
    if numbers := [one.id for one in named if not isinstance(one.id, str)]:
        yield f"Ids are text, so the number {numbers[0]} matches none. Write '{numbers[0]}'."
    if wanted := [one._asdict() for one in named if one.kind and isinstance(one.id, str)]:
        for missing in graph.read("analyst/missing_ids", named=wanted):
            yield str(not_in_graph(missing["kind"], missing["ids"]))
    if _APPROVED.search(code_of(query.statement)) and conventions(graph).scale:
        yield (
            "This graph holds ratings, so an edge's `approved` is their sum, each scaled from 0 to 1. "
            "To count approvals as the pages do, count the transactions with `outcome > $approved_above`."
        )
