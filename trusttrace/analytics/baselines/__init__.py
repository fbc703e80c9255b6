"""Published methods of finding fraud in a network, which `evaluate` and the benchmarks show beside ours."""
