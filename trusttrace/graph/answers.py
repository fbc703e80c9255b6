"""What inferring true answers reads from the graph besides the answers, and what it stores."""

import pandas as pd

from trusttrace.analytics.outcomes import DECIDED
from trusttrace.graph.connection import Graph
from trusttrace.graph.schema import conventions
from trusttrace.graph.statements import batches

RECORD_COLUMNS = {"verdict": "str", "label": "str", "approved": "int64", "decided": "int64"}


def worker_records(graph: Graph, workers: pd.Index) -> pd.DataFrame:
    """RECORD_COLUMNS by worker, for those of these workers that the graph has."""
    parts = (part["worker"].tolist() for part in batches(pd.DataFrame({"worker": workers})))
    has_statuses = "status" in conventions(graph).properties
    rows = [
        row
        for ids in parts
        for row in graph.read("answers/records", workers=ids, has_statuses=has_statuses, decided=DECIDED)
    ]
    columns = {"worker": "str", **RECORD_COLUMNS}
    return pd.DataFrame(rows, columns=list(columns)).astype(columns).set_index("worker")


def loads_of_undated(graph: Graph) -> pd.Series:
    """By the key of each answer that has no time: the number of the load that brought it."""
    loads = pd.DataFrame(graph.read("answers/undated"), columns=["load", "keys"])
    return loads.explode("keys").set_index("keys")["load"]


def found_domains(graph: Graph) -> pd.Series:
    """By task text: the domain that an earlier run found for it."""
    domains = pd.DataFrame(graph.read("answers/domains"), columns=["text", "domain"], dtype="str")
    return domains.set_index("text")["domain"]


def store_truths(graph: Graph, tasks: pd.DataFrame) -> None:
    """`tasks` is indexed by `task_id`."""
    stored = ["truth", "confidence", "domain", "kind", "low", "high", "tied"]
    graph.write_rows("answers/store_truths", tasks[stored].reset_index())


def store_expertise(graph: Graph, expertise: pd.DataFrame) -> None:
    """From `worker, domain, expertise, answers`. A worker who has no answers any more loses its expertise."""
    by_worker = expertise.round(3).astype(object).groupby("worker").agg(list)
    graph.write_rows("answers/store_expertise", by_worker.reset_index())
    graph.write("answers/clear_expertise")
