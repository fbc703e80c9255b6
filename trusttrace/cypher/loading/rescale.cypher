// It must agree with analytics/outcomes.py.
UNWIND $rows AS row
MATCH (r:Requester {id: row.requester}), (w:Worker {id: row.worker})
USING INDEX r:Requester(id) USING INDEX w:Worker(id)
WITH r, w SKIP 0
MATCH (r)-[t:TRANSACTED]->(w) WHERE t.rating IS NOT NULL AND NOT coalesce(t.status, '') IN $unpaid
SET t.outcome = (t.rating - $low) / ($high - $low)
