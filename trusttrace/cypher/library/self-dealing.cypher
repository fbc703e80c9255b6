// Which requesters approve a worker on their own device or payout account?
// Needs `load --link`.
// $max_accounts = 20: leave out identifiers with more accounts than this
MATCH (i:Identifier)
WHERE COUNT { (i)<-[:USES]-() } <= $max_accounts
MATCH (r:Requester)-[:USES]->(i)<-[:USES]-(w:Worker), (r)-[t:TRUSTS]->(w)
RETURN r.id AS requester, w.id AS worker, collect(DISTINCT i.kind) AS shared, t.approved AS approved
ORDER BY approved DESC, requester, worker
