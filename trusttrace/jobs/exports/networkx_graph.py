"""The network as a networkx graph."""

import networkx as nx

from trusttrace.jobs.exports.graph import export_graph
from trusttrace.jobs.session.context import Context


def networkx_graph(context: Context) -> nx.DiGraph:
    nodes, edges = export_graph(context, None)
    graph = nx.DiGraph()
    # networkx has no missing value, and its writers refuse pandas', so such an attribute is left out.
    for row, present in zip(nodes.to_dict("records"), nodes.notna().to_dict("records"), strict=True):
        graph.add_node(row.pop("id"), **{name: value for name, value in row.items() if present[name]})
    graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in edges.to_dict("records"))
    return graph
