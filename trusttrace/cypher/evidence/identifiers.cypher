// Other accounts on a device, address or payout account of these, if few enough share it to mean something.
MATCH (n:Identity)-[:USES]->(i:Identifier)
WHERE n.id IN $ids AND COUNT { (i)<-[:USES]-() } <= $rare
MATCH (i)<-[:USES]-(other)
WHERE other <> n AND NOT ($same_ids AND other.id = n.id)
RETURN DISTINCT CASE WHEN other:Worker THEN 'worker' ELSE 'requester' END AS role, other.id AS id,
       other.verdict AS verdict, i.kind AS kind
ORDER BY role DESC, id, kind
