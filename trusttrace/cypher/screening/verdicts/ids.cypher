MATCH (n:Identity) RETURN collect(n.id) AS ids
