// Which workers does this requester trust most, directly and through others?
// Strength of trust (SOT): the pheromone of the paths to a worker, over that of all the trustworthy paths.
// $requester: the requester's id
// $hops = 2: the longest paths have 2 * hops + 1 edges. At most 3
// $top = 20: the most rows
@include trust/paths/bundles
UNWIND range(0, $hops) AS hop
CALL (steps, hop) {
  // The paths end along every edge of the requester where they stand...
  UNWIND steps[2 * hop] AS bundle
  WITH bundle.here AS here, sum(bundle.paths) AS paths, sum(bundle.trust) AS trust
  MATCH (here)-[edge:TRUSTS|DISTRUSTS]->(worker)
  RETURN worker, edge:TRUSTS AS trustworthy,
         CASE WHEN edge:TRUSTS THEN (trust + paths * edge.direct_trust) / (2 * hop + 1)
              WHEN hop = 0 THEN edge.direct_trust - 1
              ELSE -trust / (2 * hop) END AS pheromone
  UNION ALL
  // ...but for the one that they came by.
  UNWIND CASE WHEN hop > 0 THEN steps[2 * hop] END AS bundle
  RETURN endNode(bundle.via) AS worker, true AS trustworthy,
         -(bundle.trust + bundle.paths * bundle.via.direct_trust) / (2 * hop + 1) AS pheromone
}
WITH worker, sum(pheromone) AS pheromone, sum(CASE WHEN trustworthy THEN pheromone END) AS trusted
WITH sum(trusted) AS total, collect({worker: worker.id, pheromone: pheromone}) AS rows WHERE total > 0
UNWIND rows AS row
WITH row.worker AS worker, row.pheromone / total AS sot WHERE round(sot, 14) <> 0
RETURN worker, sot
ORDER BY round(sot, 14) DESC, worker
LIMIT $top
