UNWIND $ids AS id
MATCH (r:Requester {id: id})
USING INDEX r:Requester(id)
RETURN collect(id) AS id, collect(r.verdict) AS verdict, collect(coalesce(r.label, '')) AS label,
       collect(COUNT { (r)-[:TRUSTS]->() } + COUNT { (r)-[:DISTRUSTS]->() }) AS pairs
