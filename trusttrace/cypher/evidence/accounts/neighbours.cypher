// Trust and distrust edges, with suspects and with others, take turns: a cap hides none of the four kinds.
MATCH (n:Identity {id: $id})-[e:TRUSTS|DISTRUSTS]-(other)
WITH e, other ORDER BY e.decided DESC, coalesce(other.credibility, other.trust_score, 0) DESC, other.id
WITH type(e) AS type, other:Spam OR other:Grey AS suspect, collect(e)[..$skip + $top] AS edges
UNWIND range(0, size(edges) - 1) AS turn
WITH edges[turn] AS e, turn, suspect, type
ORDER BY turn, suspect DESC, type DESC
SKIP $skip LIMIT $top
WITH startNode(e) AS r, e, endNode(e) AS w
RETURN r.id AS requester, r.verdict AS requester_verdict, w.id AS worker, w.verdict AS worker_verdict,
       type(e) AS type, e.direct_trust AS direct_trust, e.decided AS decided
