"""How alike two requesters judge: directly (explicit) and through others (implicit)."""
