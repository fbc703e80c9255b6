"""From files to facts in the graph, and taking them out again."""
