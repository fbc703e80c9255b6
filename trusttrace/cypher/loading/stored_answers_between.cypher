UNWIND $rows AS row
MATCH (w:Worker {id: row.worker}), (task:Task {id: row.task_id})
USING INDEX w:Worker(id) USING INDEX task:Task(id)
WITH w, task SKIP 0
MATCH (w)-[a:ANSWERED]->(task)
RETURN collect(a {.*, worker: w.id, task_id: task.id}) AS found
