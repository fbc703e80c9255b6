"""What a new writer does about the work of one that died."""

from trusttrace.graph.connection import Graph


def recover(graph: Graph) -> None:
    graph.write("runs/interrupt")
