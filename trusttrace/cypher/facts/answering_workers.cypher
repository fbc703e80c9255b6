MATCH (w:Worker)
WITH w, COUNT { (w)-[:ANSWERED]->() } AS size WHERE size > 0
RETURN collect(id(w)) AS nodes, collect(size) AS sizes
