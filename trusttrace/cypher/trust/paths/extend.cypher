// Unless this step is idle, all the paths leave along every trust edge, less those that came by it.
WITH idle, here, sum(paths) AS allPaths, sum(trust) AS allTrust, collect({via: via, paths: paths, trust: trust}) AS came
CALL (idle, here, allPaths, allTrust, came) {
  UNWIND CASE WHEN idle > 0 THEN came
              ELSE [(here)-[edge:TRUSTS]-() | {via: edge, paths: allPaths, trust: allTrust}]
                 + [back IN came | {via: back.via, paths: -back.paths, trust: -back.trust}] END AS leaving
  RETURN leaving.via AS via, sum(leaving.paths) AS paths, sum(leaving.trust) AS trust
}
WITH idle - 1 AS idle, CASE here WHEN endNode(via) THEN startNode(via) ELSE coalesce(endNode(via), here) END AS here,
     via, paths, trust + paths * coalesce(via.direct_trust, 0) AS trust
WHERE paths > 0
