"""From a grid to checked rows: columns, scales and keys."""
