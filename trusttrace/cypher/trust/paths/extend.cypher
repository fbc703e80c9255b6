// One more edge, unless the paths are long enough: they all leave along every trust edge, less those that came by it.
CALL (steps) {
  UNWIND CASE WHEN size(steps) <= 2 * $hops THEN last(steps) END AS bundle
  WITH bundle.here AS here, sum(bundle.paths) AS paths, sum(bundle.trust) AS trust, collect(bundle) AS arrived
  UNWIND [(here)-[edge:TRUSTS]-() | {via: edge, paths: paths, trust: trust}]
       + [back IN arrived | {via: back.via, paths: -back.paths, trust: -back.trust}] AS leaving
  WITH here, leaving.via AS via, sum(leaving.paths) AS paths, sum(leaving.trust) AS trust WHERE paths > 0
  RETURN collect({here: CASE here WHEN startNode(via) THEN endNode(via) ELSE startNode(via) END, via: via,
                  paths: paths, trust: trust + paths * via.direct_trust}) AS next
}
WITH steps + [next] AS steps
