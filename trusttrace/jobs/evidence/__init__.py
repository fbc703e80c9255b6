"""Showing why: explanations, rings, queries and reports."""
