// Every account with its values of the user's own columns.
MATCH (n:Identity)
RETURN collect([n.id] + [name IN $columns | n[name]]) AS accounts
