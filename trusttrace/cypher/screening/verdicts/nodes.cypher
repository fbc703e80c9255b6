MATCH (n:Identity) RETURN collect(id(n)) AS nodes, collect(n.id) AS ids
