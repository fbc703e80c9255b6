"""What explains a verdict, read from the graph for `explain`, the console and reports alike."""
