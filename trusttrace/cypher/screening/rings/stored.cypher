MATCH (ring:Ring)
RETURN properties(ring) AS ring, COLLECT {
  MATCH (n)-[member:IN_RING]->(ring)
  RETURN [CASE WHEN n:Worker THEN 'worker' ELSE 'requester' END, n.id, member.role]
} AS members
