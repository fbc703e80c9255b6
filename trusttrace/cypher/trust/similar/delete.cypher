UNWIND $edge AS number
MATCH ()-[edge:SIMILAR]->() WHERE id(edge) = number
DELETE edge
