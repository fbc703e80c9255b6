"""All the graph's facts as one table, which loads back into the same graph."""

from dataclasses import asdict

import pandas as pd

from trusttrace.export.archive import archive_table
from trusttrace.graph import exports, facts
from trusttrace.graph.schema import conventions
from trusttrace.ingest.tables.archive import ROLES
from trusttrace.jobs.session.context import Context
from trusttrace.progress import step


def export_transactions(context: Context) -> pd.DataFrame:
    """A row for each transaction in the order of the keys, then answers and accounts that have none."""
    # As the writer, so that a load under way can't leave half of itself in the export.
    with context.writing() as graph, step("Reading the graph"):
        stored = conventions(graph)
        accounts = {role: exports.accounts(graph, role, stored.columns) for role in ROLES}
        tables = facts.transaction_facts(graph), facts.answers(graph), accounts, facts.identifiers(graph)
    return archive_table(*tables, asdict(stored))
