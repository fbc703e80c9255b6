// Who else is tied by trust to several of these neighbours. Only the first edges of a hub are read.
UNWIND $neighbours AS id
MATCH (neighbour:Identity {id: id})
CALL (neighbour) { MATCH (neighbour)-[e:TRUSTS]-(fellow) RETURN e, fellow LIMIT 300 }
WITH fellow, collect(e) AS edges
WHERE size(edges) >= 2 AND fellow.id <> $id
WITH fellow, edges ORDER BY size(edges) DESC, fellow.id LIMIT $top
UNWIND edges AS e
WITH startNode(e) AS r, e, endNode(e) AS w
RETURN r.id AS requester, r.verdict AS requester_verdict, w.id AS worker, w.verdict AS worker_verdict,
       type(e) AS type, e.direct_trust AS direct_trust, e.decided AS decided
