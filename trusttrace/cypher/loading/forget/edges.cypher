MATCH (:Identity {id: $id})-[edge]-() WHERE type(edge) <> 'ABOUT'
CALL (edge) { DELETE edge } IN TRANSACTIONS OF 10000 ROWS
