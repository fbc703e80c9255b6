UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
MATCH (r)-[t:TRANSACTED]->(w)
RETURN collect(t {.*, requester: r.id, worker: w.id}) AS facts
