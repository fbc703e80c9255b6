// These requesters' decided work in these batches, where '' stands for no batch.
UNWIND $requesters AS id
MATCH (r:Requester {id: id})-[t:TRANSACTED]->(w:Worker)
WHERE t.status IN $decided AND coalesce(t.batch, '') IN $batches
  AND (t.seconds IS NOT NULL OR t.task IS NOT NULL OR t.platform IS NOT NULL)
RETURN t.key AS key, r.id AS requester, w.id AS worker, t.batch AS batch, t.task_type AS task_type,
       t.seconds AS seconds
