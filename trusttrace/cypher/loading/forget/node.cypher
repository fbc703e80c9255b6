MATCH (n:Identity {id: $id})
CALL (n) { MATCH (review:Review)-[:ABOUT]->(n) DETACH DELETE review }
DETACH DELETE n
