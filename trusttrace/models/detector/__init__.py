"""CLnet-6: its features, its layers and the shipped weights."""
