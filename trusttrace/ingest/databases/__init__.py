"""Rows from a SQL database: its address, a read-only connection, and fetching only what has changed."""
