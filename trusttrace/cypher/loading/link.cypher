UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
MERGE (identifier:Identifier {hash: row.hash}) ON CREATE SET identifier.kind = row.kind
MERGE (n)-[uses:USES]->(identifier) ON CREATE SET uses.load = $load
