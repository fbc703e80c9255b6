"""The ids that a rule's query lists. A result that may be short, or not be ids, is refused."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from trusttrace.errors import InputError
from trusttrace.graph.analyst import library, readonly
from trusttrace.jobs.session import runaway
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role
from trusttrace.options.evidence import TIMEOUT_SECONDS

MOST_ROWS = 100_000


class Listed(NamedTuple):
    ids: frozenset[str]
    doubts: list[str]  # such as a misspelt property, which matches nobody


def listed_ids(context: Context, name: str, parameters: Mapping[str, Any], role: Role) -> Listed:
    query = library.find(name, context.workspace.queries)
    abandoned = partial(runaway.watch, context, deadline=time.time() + TIMEOUT_SECONDS)
    found = readonly.run(
        context.graph.address, query.statement, query.bind(parameters), TIMEOUT_SECONDS, MOST_ROWS, abandoned
    )
    if found.cut:
        raise InputError(
            f"It returns over {MOST_ROWS:,} rows, which is the limit. Narrow it, or use DISTINCT."
        )
    column = next((column for column in (role, "id") if column in found.columns), None)
    if column is None:
        raise InputError(
            f"It returns {', '.join(found.columns)}, and no column called {role} or id. "
            f"End it like this: RETURN {role[0]}.id AS {role}"
        )
    place = found.columns.index(column)
    ids = [row[place] for row in found.rows if row[place] is not None]
    if not all(isinstance(id, str) for id in ids):
        raise InputError(f"Its column {column} must hold ids, which are text: RETURN {role[0]}.id AS {role}")
    # The library is spelt right, and Neo4j would warn of every label that this graph has no use for yet.
    return Listed(frozenset(ids), [] if query.name and not query.saved else found.warnings)
