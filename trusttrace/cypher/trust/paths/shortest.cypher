// The ten shortest paths from a requester to a worker on which only the last edge may be one of distrust.
MATCH (requester:Requester {id: $requester}), (worker:Worker {id: $worker})
MATCH path = SHORTEST 10 (requester)-[:TRUSTS]-{0,6}(:Requester)-[last:TRUSTS|DISTRUSTS]->(worker)
WHERE length(path) <= 2 * $hops + 1
RETURN type(last) = 'TRUSTS' AS trustworthy, [node IN nodes(path) | node.id] AS path,
       [edge IN relationships(path) | edge.direct_trust] AS direct_trust
