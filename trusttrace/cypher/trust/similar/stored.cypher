UNWIND $nodes AS node
MATCH (requester) WHERE id(requester) = node
MATCH (requester)-[edge:SIMILAR]->(other)
RETURN collect(id(edge)) AS edge, collect(node) AS requester, collect(id(other)) AS similar,
       collect(coalesce(edge.similarity, NaN)) AS similarity, collect(coalesce(edge.implicit, NaN)) AS implicit
