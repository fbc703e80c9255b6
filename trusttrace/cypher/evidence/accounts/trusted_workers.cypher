MATCH (:Requester {id: $id})-[:TRUSTS]->(w:Worker)
RETURN collect(w.id) AS workers
