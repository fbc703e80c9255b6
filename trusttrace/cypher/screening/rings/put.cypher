UNWIND $rows AS row
MERGE (ring:Ring {id: row.id})
SET ring += row, ring.run = $run
