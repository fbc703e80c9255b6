MATCH (:Run {id: $run})-[change:CHANGED]->()
CALL (change) { DELETE change } IN TRANSACTIONS OF 20000 ROWS
