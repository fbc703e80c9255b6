"""Trust along paths (pheromone, SOT, traces, WTMs and WTVs), anchors and the trust score."""
