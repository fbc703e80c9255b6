// Every account, and a list of values for each of the user's own columns.
MATCH (n:Identity)
WITH collect(n.id) AS ids, collect(n) AS accounts
RETURN ids, [name IN $columns | [n IN accounts | n[name]]] AS columns
