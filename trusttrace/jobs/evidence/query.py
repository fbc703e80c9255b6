"""Read-only queries: by name from the library, or typed."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.graph.analyst import library, readonly
from trusttrace.jobs.session import runaway
from trusttrace.jobs.session.context import Context
from trusttrace.options.evidence import TIMEOUT_SECONDS
from trusttrace.progress import log

_LONGEST_SECONDS = 24 * 3600


def answer(
    context: Context, query: str, parameters: Mapping[str, Any], timeout: float, limit: int
) -> readonly.Answer:
    """A query's rows, with the subgraph in them."""
    if not 0 < timeout <= _LONGEST_SECONDS:
        raise InputError(f"The timeout is a number of seconds above 0, up to {_LONGEST_SECONDS:,}.")
    if not 1 <= limit < 2**63:
        raise InputError("The row limit is a whole number from 1 up.")
    found = library.find(query, context.workspace.queries)
    values = found.bind(parameters)
    address = context.graph.address
    abandoned = partial(runaway.watch, context, deadline=time.time() + timeout)
    return readonly.run(address, found.cypher, values, timeout, limit, abandoned)


def table(found: readonly.Answer) -> pd.DataFrame:
    columns = {name: [row[at] for row in found.rows] for at, name in enumerate(found.columns)}
    return pd.DataFrame({name: _column(values) for name, values in columns.items()})


def _column(values: list[Any]) -> pd.Series:
    # Left to itself, pandas turns whole numbers beside a null or a fraction into fractions.
    kinds = {type(value) for value in values} - {type(None)}
    if kinds == {int} and None in values:
        return pd.Series(values, dtype="Int64")
    return pd.Series(values, dtype=None if len(kinds) == 1 else object)


def query(
    context: Context, query: str, parameters: Mapping[str, Any], timeout: float, limit: int
) -> pd.DataFrame:
    found = answer(context, query, parameters, timeout, limit)
    if found.cut:
        log.warning("The result was cut at %s rows. Raise the row limit to see more.", f"{limit:,}")
    rows = table(found)
    rows.attrs["cut"] = found.cut
    return rows


def queries(context: Context) -> pd.DataFrame:
    """The queries that run by name: those saved in the workspace, then the library's."""
    rows = [
        (query.name, query.title, ", ".join(map(str, query.parameters.values())), query.saved)
        for query in library.named(context.workspace.queries)
    ]
    return pd.DataFrame(rows, columns=["query", "question", "parameters", "saved"]).set_index("query")


def save_query(context: Context, name: str, cypher: str, replace: bool) -> None:
    """Keep a query in the workspace, to run by name. One that isn't a valid read is refused."""
    readonly.check(context.graph, cypher, TIMEOUT_SECONDS)
    library.save(name, cypher, context.workspace.queries, replace)
    log.info("Saved the query %s.", name)


def query_text(context: Context, query: str, parameters: Mapping[str, Any]) -> str:
    """A query with its parameters set, to paste into Neo4j's own tools."""
    found = library.find(query, context.workspace.queries)
    needed = {name: "" for name, parameter in found.parameters.items() if parameter.default is None}
    return library.pasteable(found.cypher, found.bind(needed | dict(parameters)))
