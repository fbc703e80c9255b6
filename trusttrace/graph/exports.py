"""What the exports read from the graph, beside its facts."""

import pandas as pd

from trusttrace.analytics.outcomes import DECIDED
from trusttrace.graph.connection import Graph
from trusttrace.graph.statements import column_of
from trusttrace.options import Role

_WORK = dict.fromkeys(["key", "requester", "worker", "batch", "task_type"], "str") | {"seconds": "float64"}
_JUDGED = [f"{role}_{name}" for role in ("worker", "requester") for name in ("verdict", "label", "reason")]
_PENDING = _WORK | dict.fromkeys(["platform", "transaction", "task", *_JUDGED], "str")


def accounts(graph: Graph, role: Role, columns: list[str]) -> pd.DataFrame:
    """Every account of a role, by id, with its values of the user's own `columns`."""
    found = graph.read("exports/accounts", role, columns=columns)[0]
    table = dict(zip(columns, map(column_of, found["columns"]), strict=True))
    return pd.DataFrame(table | {"id": pd.Series(found["ids"], dtype="str")}).set_index("id")


def pending(graph: Graph, requester: str | None, batch: str | None) -> pd.DataFrame:
    """Work that waits for a decision, with each party's `ROLE_verdict`, `ROLE_label` and `ROLE_reason`."""
    found = graph.read("exports/pending", requester=requester, batch=batch)
    return pd.DataFrame(found, columns=list(_PENDING)).astype(_PENDING)


def decided_beside(graph: Graph, work: pd.DataFrame) -> pd.DataFrame:
    """The decided work of the same requesters and batches."""
    requesters, batches = work["requester"].unique().tolist(), work["batch"].fillna("").unique().tolist()
    found = graph.read("exports/decided", requesters=requesters, batches=batches, decided=DECIDED)
    return pd.DataFrame(found, columns=list(_WORK)).astype(_WORK)


def spam_ids(graph: Graph, role: Role) -> list[str]:
    return graph.read("exports/spam", role)[0]["ids"]


def platforms(
    graph: Graph, role: Role, ids: list[str], requester: str | None, batch: str | None
) -> pd.DataFrame:
    """Where each of these accounts has dealt, with this requester and in this batch if they are given."""
    found = graph.read("exports/platforms", role, ids=ids, requester=requester, batch=batch)
    return pd.DataFrame(found, columns=["platform", "id"], dtype="str")
