// Some approved tasks of each of these requesters, which this worker has not done.
MATCH (r:Requester) WHERE r.id IN $requesters
WITH r, COLLECT { MATCH (r)-[t:TRANSACTED]->(:Worker {id: $worker}) WHERE t.task IS NOT NULL RETURN t.task } AS done
UNWIND COLLECT {
  MATCH (r)-[t:TRANSACTED]->(w:Worker)
  WHERE t.outcome > $approved_above AND t.task IS NOT NULL AND NOT t.task IN done AND w.id <> $worker AND NOT w:Spam
    AND ($task_types IS NULL OR t.task_type IN $task_types)
  RETURN DISTINCT [t.task, t.task_type] AS task ORDER BY task LIMIT $most
} AS task
RETURN task[0] AS task, r.id AS requester, task[1] AS task_type
