"""Who should do the next work."""
