UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
RETURN collect(properties(n)) AS found
