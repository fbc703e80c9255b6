// Work that waits for a decision, with what the model and people say of both its parties.
MATCH (r:Requester)-[t:TRANSACTED {status: 'pending'}]->(w:Worker)
WHERE ($requester IS NULL OR r.id = $requester) AND ($batch IS NULL OR t.batch = $batch)
RETURN t.key AS key, coalesce(t.platform, 'plain') AS platform, t.id AS transaction, t.task AS task,
       t.batch AS batch, t.task_type AS task_type, t.seconds AS seconds,
       w.id AS worker, w.verdict AS worker_verdict, w.label AS worker_label, w.reason AS worker_reason,
       r.id AS requester, r.verdict AS requester_verdict, r.label AS requester_label, r.reason AS requester_reason
ORDER BY t.key
