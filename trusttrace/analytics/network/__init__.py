"""The requester-worker network as arrays, and how the age of work counts in it."""
