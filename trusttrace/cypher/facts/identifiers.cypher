MATCH (n)-[:USES]->(identifier:Identifier)
RETURN CASE WHEN n:Worker THEN 'worker' ELSE 'requester' END AS role, n.id AS id,
       identifier.kind AS kind, identifier.hash AS hash
ORDER BY role, id, hash
