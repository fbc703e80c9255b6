UNWIND $rows AS row
MATCH (r:Requester {id: row.requester})-[t:TRANSACTED]->()
USING INDEX r:Requester(id)
WHERE t.load IN $loads AND coalesce(row.first_day <= floor(t.time.epochSeconds / 86400.0) <= row.last_day, true)
WITH t LIMIT $limit
RETURN collect(t.key) AS keys
