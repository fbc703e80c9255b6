MATCH ()-[edge:ANSWERED|USES]->() WHERE edge.load = $load
CALL (edge) { DELETE edge } IN TRANSACTIONS OF 10000 ROWS
