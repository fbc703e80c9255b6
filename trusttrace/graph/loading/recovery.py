"""What a new writer does about the work of one that died."""

from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import erasure, loads
from trusttrace.graph.loading.undo import undo
from trusttrace.progress import log


def recover(graph: Graph) -> None:
    graph.write("screening/runs/interrupt")
    for load in loads.listed(graph):
        if load["outcome"] == "unfinished":
            log.info("Load %d was cut short, so it is being taken back.", load["id"])
            graph.write("loading/fence")
            undo(graph, load["id"])
    erasure.finish_pending(graph)
