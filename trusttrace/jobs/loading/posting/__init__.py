"""Rows that are posted over HTTP: checked at once, queued, and then loaded."""
