"""The graph's facts and decisions, for other tools."""
