MATCH (review:Review)-[:ABOUT]->(n:Identity {id: $id})
RETURN review {.*, role: CASE WHEN n:Worker THEN 'worker' ELSE 'requester' END, identity: n.id} AS review
