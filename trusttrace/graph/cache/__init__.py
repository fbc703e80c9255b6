"""Copies on disk of what is slow to read from Neo4j. Each is named by the state of the graph that it shows."""
