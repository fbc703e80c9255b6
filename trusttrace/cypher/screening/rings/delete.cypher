UNWIND $rows AS row
MATCH (ring:Ring {id: row.id})
USING INDEX ring:Ring(id)
DETACH DELETE ring
