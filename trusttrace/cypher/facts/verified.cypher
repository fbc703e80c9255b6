MATCH (:Review)-[:ABOUT]->(r:Requester) WHERE r.verified
RETURN DISTINCT r.id AS id ORDER BY id
