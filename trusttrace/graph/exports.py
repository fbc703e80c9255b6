"""What the exports read from the graph, beside its facts."""

import pandas as pd

from trusttrace.graph.connection import Graph
from trusttrace.graph.statements import table_of
from trusttrace.options import Role

_PENDING = ["platform", "requester", "worker", "transaction", "task", "verdict", "label", "reason"]


def accounts(graph: Graph, role: Role, columns: list[str]) -> pd.DataFrame:
    """Every account of a role, by id, with its values of the user's own `columns`."""
    found = graph.read("exports/accounts", role, columns=columns)[0]["accounts"]
    records = [dict(zip(["id", *columns], account, strict=True)) for account in found]
    return table_of(records, ["id", *columns]).astype({"id": "str"}).set_index("id")


def pending(graph: Graph, requester: str | None, batch: str | None) -> pd.DataFrame:
    found = graph.read("exports/pending", requester=requester, batch=batch)
    return pd.DataFrame(found, columns=_PENDING, dtype="str")


def spam_workers(graph: Graph, requester: str | None, batch: str | None) -> pd.DataFrame:
    found = graph.read("exports/spam_workers", requester=requester, batch=batch)
    return pd.DataFrame(found, columns=["platform", "worker", "label", "reason"], dtype="str")
