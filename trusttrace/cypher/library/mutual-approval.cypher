// Who approve each other?
// For networks where one id is one person in both roles (`--same-ids`).
// $min_probability = 0.5: the least spam probability of either one
MATCH (a_worker:Worker)
WHERE a_worker.spam_probability >= $min_probability
MATCH (b:Requester)-[:TRUSTS]->(a_worker)
MATCH (a:Requester {id: a_worker.id})-[:TRUSTS]->(b_worker:Worker {id: b.id})
WHERE a_worker.id < b.id OR coalesce(b_worker.spam_probability, 0) < $min_probability AND a_worker.id <> b.id
RETURN a_worker.id AS worker, b.id AS other_worker,
       COUNT { (b)-[t:TRANSACTED]->(a_worker) WHERE t.outcome > $approved_above } AS received,
       COUNT { (a)-[t:TRANSACTED]->(b_worker) WHERE t.outcome > $approved_above } AS gave,
       a_worker.spam_probability AS spam_probability
ORDER BY spam_probability DESC, worker, other_worker
