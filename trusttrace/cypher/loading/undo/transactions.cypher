MATCH (r)-[t:TRANSACTED]->(w) WHERE t.load = $load
WITH r, t, w LIMIT $limit
RETURN collect(t.key) AS key, collect(r.id) AS requester, collect(w.id) AS worker
