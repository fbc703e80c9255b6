"""How whole-graph formulas run: on blocks of edges, in threads or on a Dask cluster."""
