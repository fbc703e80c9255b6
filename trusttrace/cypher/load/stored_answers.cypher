UNWIND $rows AS row
MATCH (w)-[a:ANSWERED {key: row.key}]->(task)
RETURN collect(a {.*, worker: w.id, task_id: task.id}) AS found
