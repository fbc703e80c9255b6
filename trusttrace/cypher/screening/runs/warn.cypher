MATCH (run:Run {id: $run})
UNWIND $rows AS row
MATCH (w:Worker {id: row.id})
CREATE (run)-[:WARNED {verdict: row.to, reason: row.reason}]->(w)
