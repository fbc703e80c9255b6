"""What a server reads to keep its copy of the scores in step."""

from trusttrace.graph.connection import Graph
from trusttrace.options import Role


def reviewed_ids(graph: Graph, role: Role) -> list[str]:
    return graph.read("serving/reviewed", role)[0]["ids"]


def all_ids(graph: Graph, role: Role) -> list[str]:
    return graph.read("screening/verdicts/ids", role)[0]["ids"]
