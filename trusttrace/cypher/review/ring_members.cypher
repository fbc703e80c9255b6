MATCH (ring:Ring {id: $ring})
RETURN COLLECT {
  MATCH (n)-[member:IN_RING]->(ring)
  RETURN {role: CASE WHEN n:Worker THEN 'worker' ELSE 'requester' END, id: n.id, part: member.role}
} AS members
