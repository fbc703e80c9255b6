UNWIND $rows AS row
MATCH (n:Identity {id: row.id}), (identifier:Identifier {hash: row.hash})
USING INDEX n:Identity(id) USING INDEX identifier:Identifier(hash)
WITH row, n, identifier SKIP 0
WHERE EXISTS { (n)-[:USES]->(identifier) }
RETURN collect(row) AS found
