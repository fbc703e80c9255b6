UNWIND $rows AS row
MATCH (r:Requester {id: row.requester}), (w:Worker {id: row.worker})
USING INDEX r:Requester(id) USING INDEX w:Worker(id)
// Binding both ends first lets Neo4j walk from the smaller, and not through a hub for each row.
WITH r, w SKIP 0
MATCH (r)-[t:TRANSACTED]->(w)
RETURN collect(t {.*, requester: r.id, worker: w.id}) AS found
