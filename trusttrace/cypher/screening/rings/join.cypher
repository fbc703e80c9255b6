UNWIND $rows AS row
MATCH (n:Identity {id: row.id}), (ring:Ring {id: row.ring})
USING INDEX n:Identity(id) USING INDEX ring:Ring(id)
MERGE (n)-[member:IN_RING]->(ring)
SET member.role = row.part
