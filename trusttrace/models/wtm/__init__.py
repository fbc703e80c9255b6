"""CLnet-6 on worker trust matrices alone, trained on one graph's labels, as in the thesis."""
