// What are the trust trace, pheromone and SOT from this requester to this worker, hop by hop?
// A k-hop path has 2k + 1 edges and never turns straight back. Only its last edge may be one of distrust.
// $requester: the requester's id
// $worker: the worker's id
// $hops = 2: the last hop, up to 3
MATCH (:Requester {id: $requester}), (worker:Worker {id: $worker}) WHERE $hops <= 3
UNWIND range(0, $hops) AS hop
CALL (worker, hop) {
  @include trust/paths/bundles
  // The last edge: to the worker for positive and penalty, and to anyone trusted for the total.
  WITH here, via, paths, trust, coalesce(endNode(via) <> worker, true) AS onward
  WITH here, sum(paths) AS paths, sum(trust) AS trust, sum(paths * via.direct_trust) AS behind,
       sum(CASE WHEN onward THEN paths END) AS onwardPaths, sum(CASE WHEN onward THEN trust END) AS onwardTrust
  CALL (here) {
    MATCH (here)-[edge:TRUSTS]->()
    RETURN count(edge) AS degree, sum(edge.direct_trust) AS strength
  }
  OPTIONAL MATCH (here)-[good:TRUSTS]->(worker)
  OPTIONAL MATCH (here)-[bad:DISTRUSTS]->(worker)
  RETURN toFloat(sum(onwardTrust + onwardPaths * good.direct_trust)) AS positive,
         toFloat(sum(trust + paths * (1 - bad.direct_trust))) AS penalty,
         toFloat(sum(CASE WHEN bad IS NOT NULL THEN trust END)) AS leadIn,
         toFloat(sum(CASE WHEN degree > sign(hop)
                          THEN (degree - sign(hop)) * trust + paths * strength - behind END)) AS total
}
WITH hop, positive, penalty, total,
     positive / (2 * hop + 1) - CASE hop WHEN 0 THEN penalty ELSE leadIn / (2 * hop) END AS pheromone
ORDER BY hop
WITH collect({hop: hop, positive: positive, penalty: penalty, total: total, pheromone: pheromone}) AS rows
UNWIND rows AS row
WITH row, reduce(sum = 0.0, near IN rows[..row.hop + 1] | sum + near.pheromone) AS toWorker,
     reduce(sum = 0.0, near IN rows[..row.hop + 1] | sum + near.total / (2 * near.hop + 1)) AS toAnyone
RETURN row.hop AS hop, CASE WHEN row.total > 0 THEN (row.positive - row.penalty) / row.total ELSE 0.0 END AS trace,
       row.positive AS positive, row.penalty AS penalty, row.total AS total, row.pheromone AS pheromone,
       CASE WHEN toAnyone > 0 THEN toWorker / toAnyone ELSE 0.0 END AS sot
ORDER BY hop
