"""Trust-score lookups, and the copies in memory that a server answers from."""
