"""Training CLnet-6, and measuring a detector against the truth."""
