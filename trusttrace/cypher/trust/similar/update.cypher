UNWIND range(0, size($edge) - 1) AS row
MATCH ()-[edge:SIMILAR]->() WHERE id(edge) = $edge[row]
SET edge.similarity = $similarity[row], edge.implicit = $implicit[row]
