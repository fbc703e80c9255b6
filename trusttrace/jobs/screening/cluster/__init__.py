"""The parts of `screen --cluster`. They need the `cluster` extra."""
