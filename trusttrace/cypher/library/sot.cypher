// Which workers does this requester trust most, directly and through others?
// Strength of trust (SOT): the pheromone of the paths to a worker, over that of all the trustworthy paths.
// $requester: the requester's id
// $hops = 2: the longest paths have 2 * hops + 1 edges. At most 3
// $top = 20: the most rows
UNWIND CASE WHEN $hops <= 3 THEN range(0, $hops) END AS hop
CALL (hop) {
  @include trust/paths/bundles
  // The paths end along every edge of the requester where they stand, less those that came by it.
  WITH here, sum(paths) AS allPaths, sum(trust) AS allTrust,
       collect({edge: via, paths: -paths, trust: -trust}) AS came
  UNWIND [(here)-[edge:TRUSTS|DISTRUSTS]->() | {edge: edge, paths: allPaths, trust: allTrust}] + came AS last
  WITH last.edge AS edge, last.paths AS paths, last.trust AS trust WHERE edge IS NOT NULL
  RETURN endNode(edge) AS worker, type(edge) = 'TRUSTS' AS trustworthy,
         CASE WHEN type(edge) = 'TRUSTS' THEN (trust + paths * edge.direct_trust) / (2 * hop + 1)
              WHEN hop = 0 THEN edge.direct_trust - 1
              ELSE -trust / (2 * hop) END AS pheromone
}
WITH worker.id AS worker, sum(pheromone) AS pheromone, sum(CASE WHEN trustworthy THEN pheromone END) AS trusted
ORDER BY pheromone DESC, worker
WITH sum(trusted) AS total, collect({worker: worker, pheromone: pheromone}) AS rows WHERE total > 0
UNWIND rows AS row
WITH row.worker AS worker, row.pheromone / total AS sot WHERE round(sot, 14) <> 0
RETURN worker, sot
LIMIT $top
