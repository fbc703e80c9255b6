// Replace each requester's nearest.
UNWIND $rows AS row
MATCH (requester:Requester {id: row.id})
CALL (requester) {
  MATCH (requester)-[old:SIMILAR]->()
  DELETE old
}
UNWIND row.nearest AS near
MATCH (other:Requester {id: near[0]})
CREATE (requester)-[:SIMILAR {similarity: near[1], implicit: near[2]}]->(other)
