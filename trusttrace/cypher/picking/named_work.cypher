// The decided work on the tasks or batches that a new requester names.
MATCH (r:Requester)-[t:TRANSACTED]->(w:Worker)
WHERE t.outcome IS NOT NULL AND (t.task IN $names OR t.batch IN $names)
RETURN r.id AS requester, w.id AS worker, t.outcome AS outcome, t.task_type AS task_type, t.task AS task,
       t.batch AS batch
