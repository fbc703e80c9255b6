// The last edge: to the worker for positive and penalty, and to anyone trusted for the total.
MATCH (worker:Worker {id: $worker})
WITH here, worker, paths, trust, coalesce(via.direct_trust, 0.0) AS behind,
     coalesce(endNode(via) = worker, false) AS fromWorker, CASE WHEN via IS NULL THEN 0 ELSE 1 END AS back
WITH here, worker, back, sum(paths) AS paths, sum(trust) AS trust, sum(paths * behind) AS behind,
     sum(CASE WHEN fromWorker THEN 0.0 ELSE paths END) AS freePaths,
     sum(CASE WHEN fromWorker THEN 0.0 ELSE trust END) AS freeTrust
CALL (here) {
  MATCH (here)-[edge:TRUSTS]->()
  RETURN count(edge) AS degree, sum(edge.direct_trust) AS strength
}
OPTIONAL MATCH (here)-[good:TRUSTS]->(worker)
OPTIONAL MATCH (here)-[bad:DISTRUSTS]->(worker)
RETURN sum(freeTrust + freePaths * good.direct_trust) AS positive,
       sum(trust + paths * (1 - bad.direct_trust)) AS penalty,
       sum(CASE WHEN bad IS NOT NULL THEN trust END) AS approach,
       sum(CASE WHEN degree > back THEN (degree - back) * trust + paths * strength - behind END) AS total
