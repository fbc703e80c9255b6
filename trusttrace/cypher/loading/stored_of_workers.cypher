UNWIND $rows AS row
MATCH (r)-[t:TRANSACTED]->(w:Worker {id: row.worker})
USING INDEX w:Worker(id)
RETURN collect(t {.*, requester: r.id, worker: w.id}) AS found
