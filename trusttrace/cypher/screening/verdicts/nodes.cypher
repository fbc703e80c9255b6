MATCH (n:Identity) RETURN collect(id(n)) AS nodes
