// Gives each pair its `new` transactions, and its one trust or distrust edge. With a $scale, its ratings are read on that.
// It must agree with analytics/network/bipartite.py and analytics/outcomes.py.
MATCH (marker:TrustTrace {id: 'graph'})
WITH marker.trust_threshold AS threshold, marker.same_ids AS same_ids, size($scale) > 0 AS is_rescaled
UNWIND $rows AS row
MATCH (r:Requester {id: row.requester}), (w:Worker {id: row.worker})
USING INDEX r:Requester(id) USING INDEX w:Worker(id)
WITH threshold, same_ids AND row.requester = row.worker AS is_own, is_rescaled, coalesce(row.new, []) AS new, r, w SKIP 0
// Finding the edges between two busy accounts is the slow part, so it is done once.
CALL (r, w, is_rescaled) {
  MATCH (r)-[e]->(w)
  WITH e, CASE WHEN is_rescaled AND NOT coalesce(e.status, '') IN $unpaid THEN (e.rating - $scale[0]) / ($scale[1] - $scale[0]) END AS rescaled
  RETURN collect(CASE WHEN e:TRANSACTED THEN coalesce(rescaled, e.outcome) END) AS stored,
         collect(CASE WHEN rescaled IS NOT NULL THEN {edge: e, outcome: rescaled} END) AS reread,
         collect(CASE WHEN e:TRUSTS|DISTRUSTS THEN e END) AS old
}
WITH *, stored + [each IN new WHERE each.outcome IS NOT NULL | each.outcome] AS outcomes
WITH r, w, new, reread, old, threshold, is_own, size(outcomes) AS decided,
     round(reduce(sum = 0.0, outcome IN outcomes | sum + outcome), 9) AS approved
WITH *, CASE WHEN decided > 0 AND NOT is_own THEN round(approved / decided, 9) END AS trust
WITH r, w, new, reread, old, {approved: approved, decided: decided, direct_trust: trust} AS sums,
     CASE WHEN trust >= threshold THEN 'TRUSTS' WHEN trust < threshold THEN 'DISTRUSTS' END AS kind
WITH *, [e IN old WHERE type(e) = kind][0..1] AS kept
// The two times come as seconds and nanoseconds, which the driver packs many times as fast.
FOREACH (each IN new |
  CREATE (r)-[t:TRANSACTED]->(w)
  SET t = each {
    .*,
    time: CASE WHEN each.time IS NOT NULL THEN datetime.fromepoch(each.time[0], each.time[1]) END,
    decided_at: CASE WHEN each.decided_at IS NOT NULL THEN datetime.fromepoch(each.decided_at[0], each.decided_at[1]) END
  })
FOREACH (each IN reread | FOREACH (t IN [each.edge] | SET t.outcome = each.outcome))
FOREACH (e IN [e IN old WHERE NOT e IN kept] | DELETE e)
FOREACH (e IN kept | SET e += sums)
FOREACH (_ IN CASE WHEN kept = [] AND kind = 'TRUSTS' THEN [1] ELSE [] END | CREATE (r)-[e:TRUSTS]->(w) SET e = sums)
FOREACH (_ IN CASE WHEN kept = [] AND kind = 'DISTRUSTS' THEN [1] ELSE [] END | CREATE (r)-[e:DISTRUSTS]->(w) SET e = sums)
