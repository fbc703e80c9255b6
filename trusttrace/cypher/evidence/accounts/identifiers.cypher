// Other accounts on the same device, address or payout account, if few enough share it to mean something.
MATCH (n:Identity {id: $id})-[:USES]->(i:Identifier)
WITH n, i, COUNT { (i)<-[:USES]-() } AS accounts
WHERE accounts <= $rare
MATCH (i)<-[:USES]-(other)
WHERE other <> n AND NOT ($same_ids AND other.id = n.id)
RETURN CASE WHEN other:Worker THEN 'worker' ELSE 'requester' END AS role, other.id AS id,
       other.verdict AS verdict, i.kind AS kind, min(accounts) AS accounts
ORDER BY role DESC, id, kind
