// Every ring, or one, with its members, and how many rare identifiers two or more of them share.
MATCH (ring:Ring) WHERE $ring IS NULL OR ring.id = $ring
CALL (ring) {
  MATCH (n)-[member:IN_RING]->(ring)
  WITH n, member ORDER BY n.id
  RETURN collect(CASE member.role WHEN 'worker' THEN n.id END) AS worker_ids,
         collect(CASE member.role WHEN 'shill' THEN n.id END) AS shill_ids,
         collect(CASE member.role WHEN 'bribed' THEN n.id END) AS bribed_ids
}
CALL (ring) {
  MATCH (ring)<-[:IN_RING]-(n)-[:USES]->(i:Identifier)
  WITH i, count(DISTINCT n.id) AS members
  WHERE members > 1 AND COUNT { (i)<-[:USES]-() } <= $rare
  RETURN count(i) AS shared_identifiers
}
RETURN ring.id AS ring, ring.kind AS kind, ring.workers AS workers, ring.shills AS shills, ring.bribed AS bribed,
       ring.approvals AS approvals, ring.pay AS pay, shared_identifiers, worker_ids, shill_ids, bribed_ids,
       COUNT { MATCH (w:Worker)-[:IN_RING]->(ring) WHERE w.label IS NULL } AS open
ORDER BY coalesce(pay, 0) DESC, approvals DESC, workers DESC, ring
