UNWIND $rows AS row
MATCH (r:Requester {id: row.requester}), (w:Worker {id: row.worker})
CREATE (r)-[t:TRANSACTED]->(w)
SET t = row {.*, requester: null, worker: null}
