UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
SET n += row
