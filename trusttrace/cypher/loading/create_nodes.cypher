UNWIND $rows AS row
MERGE (n:Identity {id: row.id}) ON CREATE SET n += $initial
