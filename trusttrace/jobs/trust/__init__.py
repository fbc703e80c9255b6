"""Trust along paths, and similar requesters."""
