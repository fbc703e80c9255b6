"""Choosing a team for a coming task (CrowdTrust)."""
