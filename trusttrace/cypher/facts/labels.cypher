MATCH (:Review)-[:ABOUT]->(n:Identity) WHERE n.label IS NOT NULL
RETURN DISTINCT n.id AS id, n.label AS label ORDER BY id
