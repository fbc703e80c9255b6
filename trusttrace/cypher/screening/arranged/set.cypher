// All of a pair's transactions share its chance of being arranged. A null removes it.
UNWIND $rows AS row
MATCH (r:Requester {id: row.requester}), (w:Worker {id: row.worker})
USING INDEX r:Requester(id) USING INDEX w:Worker(id)
WITH row, r, w SKIP 0
MATCH (r)-[t:TRANSACTED]->(w)
SET t.arranged = row.arranged, t.ring = row.ring
