UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
WITH row, n SKIP 0
MATCH (n)-[member:IN_RING]->(ring) WHERE ring.id = row.ring
DELETE member
