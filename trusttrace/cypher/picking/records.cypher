// The decided work of these workers, as columns. collect() drops nulls, hence NaN and ''.
UNWIND $workers AS id
MATCH (r:Requester)-[t:TRANSACTED]->(:Worker {id: id})
WHERE t.outcome IS NOT NULL
RETURN collect(r.id) AS requester, collect(id) AS worker, collect(t.outcome) AS outcome,
       collect(coalesce(t.time.epochMillis / 1000.0, NaN)) AS time, collect(coalesce(t.reward, NaN)) AS reward,
       collect(coalesce(t.task_type, '')) AS task_type
