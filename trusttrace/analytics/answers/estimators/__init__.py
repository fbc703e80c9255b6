"""Estimators of the true answer, for labels and for quantities."""
