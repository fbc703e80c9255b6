UNWIND $rows AS row
MATCH (r)-[t:TRANSACTED {key: row.key}]->(w)
USING INDEX t:TRANSACTED(key)
RETURN collect(t {.*, requester: r.id, worker: w.id}) AS found
