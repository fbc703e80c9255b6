// For accounts whose verdict has changed: their tag, and the record of the change if a run made it.
UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
REMOVE n:Spam:Grey
FOREACH (_ IN CASE row.to WHEN 'spam' THEN [1] ELSE [] END | SET n:Spam)
FOREACH (_ IN CASE row.to WHEN 'grey' THEN [1] ELSE [] END | SET n:Grey)
WITH row, n
MATCH (run:Run {id: $run})
CREATE (run)-[:CHANGED {from: row.from, to: row.to, reason: row.reason}]->(n)
