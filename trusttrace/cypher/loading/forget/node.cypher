UNWIND $ids AS id
MATCH (n:Identity {id: id})
USING INDEX n:Identity(id)
CALL (n) { MATCH (review:Review)-[:ABOUT]->(n) DETACH DELETE review }
DETACH DELETE n
