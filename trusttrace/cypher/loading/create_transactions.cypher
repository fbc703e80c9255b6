UNWIND $rows AS row
MATCH (r:Requester {id: row.requester}), (w:Worker {id: row.worker})
USING INDEX r:Requester(id) USING INDEX w:Worker(id)
CREATE (r)-[t:TRANSACTED]->(w)
SET t = row {.*, requester: null, worker: null}
