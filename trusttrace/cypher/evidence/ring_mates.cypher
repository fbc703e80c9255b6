MATCH (n:Identity)-[:IN_RING]->(ring:Ring) WHERE n.id IN $ids
WITH DISTINCT ring
MATCH (other)-[:IN_RING]->(ring)
RETURN CASE WHEN other:Worker THEN 'worker' ELSE 'requester' END AS role, other.id AS id, min(ring.id) AS ring
