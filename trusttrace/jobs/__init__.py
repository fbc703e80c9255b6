"""What each verb does, by topic: read from the graph, compute, write back."""
