"""Files for other tools: CSV, GraphML and the platforms' uploads."""
