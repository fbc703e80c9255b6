UNWIND $ids AS id
MATCH (n:Identity {id: id})
USING INDEX n:Identity(id)
MATCH (n)-[edge]-() WHERE type(edge) <> 'ABOUT'
WITH DISTINCT edge
CALL (edge) { DELETE edge } IN TRANSACTIONS OF 10000 ROWS
