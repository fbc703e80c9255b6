"""The downloads of crowd platforms."""
