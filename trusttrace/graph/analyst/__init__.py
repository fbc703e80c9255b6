"""Analysts' read-only queries, and the library of named ones."""
