"""Toloka's assignments. One is a page of several tasks, and the requester may leave any column out."""

from trusttrace.ingest.platforms.layout import Layout, RowFacts
from trusttrace.ingest.tables.cells import Cells
from trusttrace.ingest.text import each_distinct


def _pool_in_id(cells: Cells, facts: RowFacts) -> RowFacts:
    """An assignment's id starts with its pool's, in hexadecimal."""
    pools = facts["id"].str.slice(0, 10).where(facts["id"].str.match("[0-9a-fA-F]{10}--"))
    numbers = each_distinct(pools, lambda pool: str(int(pool, 16)))
    return {"batch": cells.ids("batch").fillna(numbers).fillna(facts["batch"])}


_COLUMNS = {
    "id": "ASSIGNMENT:assignment_id",
    "worker": "ASSIGNMENT:worker_id",
    "task": "ASSIGNMENT:task_id",
    "status": "ASSIGNMENT:status",
    "started": "ASSIGNMENT:started",
    "time": "ASSIGNMENT:submitted",
    "approved_at": "ASSIGNMENT:accepted",
    "rejected_at": "ASSIGNMENT:rejected",
    "reward": "ASSIGNMENT:reward",
}

LAYOUT = Layout(
    "toloka",
    "Toloka",
    [],  # any column that starts with ASSIGNMENT:, colon and all
    _COLUMNS,
    answer=r"output:(.+)",
    known=r"golden:(.+)",
    inputs=r"input:(.+)",
    bookkeeping=r"(?:assignment|hint|accept):.*",
    batch_in_name=r"pool_(\d+)",
    amend=_pool_in_id,
)
