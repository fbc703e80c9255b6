// A uniqueness constraint owns an index of the same name.
SHOW INDEXES YIELD name, owningConstraint
