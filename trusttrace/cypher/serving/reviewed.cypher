MATCH (:Review)-[:ABOUT]->(n:Identity)
RETURN collect(DISTINCT n.id) AS ids
