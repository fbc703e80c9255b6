// What has this worker done?
// Every transaction, newest first.
// $worker: the worker's id
MATCH (r:Requester)-[t:TRANSACTED]->(:Worker {id: $worker})
RETURN t.time AS time, r.id AS requester, t.status AS status, t.rating AS rating,
       t.task AS task, t.task_type AS task_type, t.reward AS reward
ORDER BY time DESC, requester
