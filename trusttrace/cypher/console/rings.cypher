// Rings, by the pay and the approvals involved. `open` counts the workers that no one has decided on.
MATCH (ring:Ring)
RETURN ring.id AS ring, ring.kind AS kind, ring.workers AS workers, ring.shills AS shills,
       ring.bribed AS bribed, ring.approvals AS approvals, ring.pay AS pay,
       COUNT { MATCH (w:Worker)-[:IN_RING]->(ring) WHERE w.label IS NULL } AS open
ORDER BY coalesce(pay, 0) DESC, approvals DESC, ring
