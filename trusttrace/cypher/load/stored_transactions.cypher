UNWIND $rows AS row
MATCH (r)-[t:TRANSACTED {key: row.key}]->(w)
RETURN collect(t {.*, requester: r.id, worker: w.id}) AS found
