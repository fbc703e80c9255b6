// Who has a high approval rate but no path from an anchor?
// No chain of up to three trust edges leads to these workers from an anchor of the last run.
// $min_rate = 0.9: the lowest approval rate
// $min_requesters = 3: the fewest requesters
MATCH (run:Run)
WHERE run.outcome = 'published'
WITH run ORDER BY run.finished DESC LIMIT 1
MATCH (anchor:Requester)-[:TRUSTS]->(near:Worker)
WHERE anchor.id IN run.anchors
WITH DISTINCT near
MATCH (near)<-[:TRUSTS]-(peer:Requester)
WITH collect(DISTINCT peer.id) AS reached
MATCH (w:Worker)
WHERE w.approval_rate >= $min_rate AND w.requesters >= $min_requesters
  AND NOT EXISTS { MATCH (r:Requester)-[:TRUSTS]->(w) WHERE r.id IN reached }
RETURN w.id AS worker, w.verdict AS verdict, w.approval_rate AS approval_rate,
       w.requesters AS requesters, w.trust_score AS trust_score
ORDER BY requesters DESC, worker
