"""What `truth` and `allocate` share: the answers with all else that bears on them, and the domains."""
