UNWIND $ids AS id
MATCH (n:Identity {id: id})
RETURN collect(COUNT { (n)-[:TRUSTS]-() }) AS degrees
