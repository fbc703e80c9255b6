// Which requesters approve a worker on their own device or payout account?
// Needs `load --link`.
// $max_accounts = 20: leave out identifiers with more accounts than this
MATCH (i:Identifier)
WHERE COUNT { (i)<-[:USES]-() } <= $max_accounts
MATCH (r:Requester)-[:USES]->(i)<-[:USES]-(w:Worker), (r)-[:TRUSTS]->(w)
WITH r, w, collect(DISTINCT i.kind) AS shared
RETURN r.id AS requester, w.id AS worker, shared,
       COUNT { (r)-[t:TRANSACTED]->(w) WHERE t.outcome > $approved_above } AS approved
ORDER BY approved DESC, requester, worker
