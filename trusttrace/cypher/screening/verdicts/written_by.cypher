MATCH (n:Identity {run: $run})
RETURN collect(n.id) AS ids
