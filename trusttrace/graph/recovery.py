"""What a new writer does about the work of one that died."""

from trusttrace.graph import erasure, loads
from trusttrace.graph.connection import Graph
from trusttrace.graph.undo import undo
from trusttrace.progress import log


def recover(graph: Graph) -> None:
    graph.write("runs/interrupt")
    for load in loads.listed(graph):
        if load["outcome"] == "unfinished":
            log.info("Load %d was cut short, so it is being taken back.", load["id"])
            graph.write("load/fence")
            undo(graph, load["id"])
    erasure.finish_pending(graph)
