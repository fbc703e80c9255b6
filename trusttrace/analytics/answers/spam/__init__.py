"""Workers whose answers are no work: careless, too quick or copied."""
