"""Which rows are the same transaction or answer, so that each counts once."""
