// Every path goes on along each trust edge but the one it came by. Extending paths in bundles takes time linear
// in the edges, where listing them would not finish at a hub.
WITH here, sum(paths) AS allPaths, sum(trust) AS allTrust, collect([via, paths, trust]) AS arrivals
CALL (here, allPaths, allTrust, arrivals) {
  CALL (here, allPaths, allTrust, arrivals) {
    MATCH (here)-[edge:TRUSTS]-()
    RETURN edge, allPaths AS leaving, allTrust AS carried
    UNION ALL
    UNWIND arrivals AS arrival
    RETURN arrival[0] AS edge, -arrival[1] AS leaving, -arrival[2] AS carried
  }
  RETURN edge, sum(leaving) AS leaving, sum(carried) AS carried
}
WITH here, edge, leaving, carried WHERE leaving > 0
WITH CASE WHEN startNode(edge) = here THEN endNode(edge) ELSE startNode(edge) END AS here, edge AS via,
     leaving AS paths, carried + leaving * edge.direct_trust AS trust
