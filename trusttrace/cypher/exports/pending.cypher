// Pending work with its worker's verdict, and the person's label behind it if there is one.
MATCH (r:Requester)-[t:TRANSACTED {status: 'pending'}]->(w:Worker)
WHERE ($requester IS NULL OR r.id = $requester) AND ($batch IS NULL OR t.batch = $batch)
RETURN coalesce(t.platform, 'plain') AS platform, r.id AS requester, w.id AS worker, t.id AS transaction,
       t.task AS task, w.verdict AS verdict, w.label AS label, w.reason AS reason
ORDER BY t.key
