"""Evidence that accounts act as one, which needs no rejection: lockstep, timing and self-dealing."""
