MATCH (:Requester|Worker)-[edge:ANSWERED|USES]->(:Task|Identifier) WHERE edge.load = $load
CALL (edge) { DELETE edge } IN TRANSACTIONS OF 10000 ROWS
