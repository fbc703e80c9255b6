"""All the graph's facts as one table, which loads back into the same graph."""

from dataclasses import asdict

import pandas as pd

from trusttrace.export.archive import archive_table
from trusttrace.graph import facts
from trusttrace.graph.connection import Graph
from trusttrace.graph.schema import conventions
from trusttrace.graph.statements import table_of
from trusttrace.jobs.session.context import Context
from trusttrace.progress import step


def _accounts(graph: Graph, role: str, columns: list[str]) -> pd.DataFrame:
    found = graph.read("exports/accounts", role, columns=columns)[0]["accounts"]
    records = [dict(zip(["id", *columns], account, strict=True)) for account in found]
    return table_of(records, ["id", *columns]).astype({"id": "str"}).set_index("id")


def export_transactions(context: Context) -> pd.DataFrame:
    """A row for each transaction in the order of the keys, then answers and accounts that have none."""
    # As the writer, so that a load under way can't leave half of itself in the export.
    with context.writing() as graph, step("Reading the graph"):
        stored = conventions(graph)
        accounts = {role: _accounts(graph, role, stored.columns) for role in ("requester", "worker")}
        tables = facts.transaction_facts(graph), facts.answers(graph), accounts, facts.identifiers(graph)
    return archive_table(*tables, asdict(stored))
