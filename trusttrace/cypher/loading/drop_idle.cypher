// Work that moved to another requester can leave the first with nothing at all.
UNWIND $ids AS id
MATCH (r:Requester {id: id})
USING INDEX r:Requester(id)
WHERE NOT EXISTS { (r)-[:TRANSACTED|USES|ABOUT]-() } AND none(column IN $columns WHERE r[column] IS NOT NULL)
DETACH DELETE r
