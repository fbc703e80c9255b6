MATCH (w:Worker)-[:IN_RING]->(:Ring {id: $id})
RETURN collect(w.id) AS workers
