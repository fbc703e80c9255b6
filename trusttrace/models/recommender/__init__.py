"""Predicting a requester's approval of a worker, and ranking workers by it."""
