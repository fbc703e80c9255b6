"""Writing loads, taking them back, and erasing people."""
