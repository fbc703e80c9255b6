"""All the graph's facts as one table, which loads back into the same graph."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from trusttrace.export.archive import archive_table
from trusttrace.export.tables import write_table
from trusttrace.graph import exports, facts
from trusttrace.graph.schema import conventions
from trusttrace.ingest.tables.archive import ROLES
from trusttrace.jobs.session.context import Context
from trusttrace.options.outputs import check_out
from trusttrace.progress import step


def export_transactions(context: Context, out: str | Path | None) -> pd.DataFrame:
    """A row for each transaction in the order of the keys, then answers and accounts that have none."""
    check_out(out, parquet=True)
    # As the writer, so that a load under way can't leave half of itself in the export.
    with context.writing() as graph, step("Reading the graph"):
        stored = conventions(graph)
        accounts = {role: exports.accounts(graph, role, stored.columns) for role in ROLES}
        tables = facts.transaction_facts(graph), facts.answers(graph), accounts, facts.identifiers(graph)
    table = archive_table(*tables, asdict(stored))
    if out is not None:
        write_table(table, out)
    return table
