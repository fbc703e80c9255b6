// Accounts on the same device, address or payout account, the rarest identifier first.
MATCH (n:Identity {id: $id})-[:USES]->(i:Identifier)
WITH n, i, COUNT { (i)<-[:USES]-() } AS accounts
CALL (n, i) { MATCH (i)<-[:USES]-(other) WHERE other <> n RETURN other LIMIT $top }
RETURN i.kind AS kind, accounts, CASE WHEN other:Worker THEN 'worker' ELSE 'requester' END AS role,
       other.id AS id, other.verdict AS verdict
ORDER BY accounts, id LIMIT $top
