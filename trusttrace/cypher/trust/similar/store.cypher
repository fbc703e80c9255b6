// Replace each requester's nearest.
UNWIND $rows AS row
MATCH (requester:Requester {id: row.id})
CALL (requester) {
  MATCH (requester)-[old:SIMILAR]->()
  DELETE old
}
UNWIND row.nearest AS near
MATCH (other:Requester {id: near.similar})
CREATE (requester)-[:SIMILAR {similarity: near.similarity, implicit: near.implicit}]->(other)
