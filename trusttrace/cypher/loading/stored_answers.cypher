UNWIND $rows AS row
MATCH (w)-[a:ANSWERED {key: row.key}]->(task)
USING INDEX a:ANSWERED(key)
RETURN collect(a {.*, worker: w.id, task_id: task.id}) AS found
