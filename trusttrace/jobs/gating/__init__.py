"""The decision in every lookup: allow, review or block, and the rule that gave it."""
