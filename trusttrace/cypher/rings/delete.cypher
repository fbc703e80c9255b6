UNWIND $rows AS row
MATCH (ring:Ring {id: row.id})
DETACH DELETE ring
