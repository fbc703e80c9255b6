UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
MERGE (identifier:Identifier {hash: row.hash}) ON CREATE SET identifier.kind = row.kind
MERGE (n)-[uses:USES]->(identifier) ON CREATE SET uses.load = $load
