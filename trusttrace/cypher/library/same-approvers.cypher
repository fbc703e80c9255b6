// Who else is approved by this worker's approvers?
// $worker: the worker's id
// $max_degree = 500: leave out requesters who trust more workers than this
// $top = 50: the most rows
MATCH (w:Worker {id: $worker})<-[:TRUSTS]-(r:Requester)
WHERE COUNT { (r)-[:TRUSTS]->() } <= $max_degree
MATCH (r)-[:TRUSTS]->(other:Worker)
WHERE other <> w
WITH other, count(r) AS shared_approvers
RETURN other.id AS worker, other.verdict AS verdict, shared_approvers,
       COUNT { (other)<-[:TRUSTS]-() } AS all_approvers
ORDER BY shared_approvers DESC, all_approvers, worker
LIMIT $top
