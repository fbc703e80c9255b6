// Chains of trust edges from the last run's anchors: every direct one, and shortest ones from the busiest anchors.
MATCH (run:Run {id: $run}), (worker:Worker {id: $id})
CALL (run, worker) {
  MATCH path = (anchor:Requester)-[:TRUSTS]->(worker) WHERE anchor.id IN run.anchors
  RETURN path
  UNION
  MATCH (anchor:Requester) WHERE anchor.id IN run.anchors
  WITH anchor, worker ORDER BY COUNT { (anchor)-[:TRUSTS]->() } DESC, anchor.id LIMIT 8
  CALL (anchor, worker) {
    MATCH path = allShortestPaths((anchor)-[:TRUSTS*..7]-(worker))
    RETURN path LIMIT 50
  }
  RETURN path
}
RETURN [n IN nodes(path) | n.id] AS path,
       [n IN nodes(path)[..-1] WHERE n:Spam OR n:Grey | n.id] AS suspects,
       reduce(s = 1.0, e IN relationships(path) | s * e.direct_trust)
         * reduce(s = 1.0, n IN nodes(path)[1..] | s * coalesce(n.credibility, 1.0)) AS strength
