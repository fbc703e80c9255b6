// Neo4j keeps count of the answers, so a graph without any is spared the scan.
CALL () { MATCH ()-[a:ANSWERED]->() RETURN count(a) AS answers }
WITH answers WHERE answers > 0
MATCH (w:Worker)
WITH w, COUNT { (w)-[:ANSWERED]->() } AS size WHERE size > 0
RETURN collect(id(w)) AS nodes, collect(size) AS sizes
