"""One file a verb: read from the graph, compute, write back."""
