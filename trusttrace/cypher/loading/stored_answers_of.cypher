UNWIND $rows AS row
MATCH (w:Worker {id: row.worker})-[a:ANSWERED]->(task)
USING INDEX w:Worker(id)
WHERE a.transaction IN row.keys
RETURN collect(a {.*, worker: w.id, task_id: task.id}) AS found
