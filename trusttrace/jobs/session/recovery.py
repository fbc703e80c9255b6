"""What a new writer does about the work of one that died."""

from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import erasure, undo


def recover(graph: Graph) -> None:
    undo.finish_pending(graph)
    erasure.finish_pending(graph)
