UNWIND $rows AS row
MATCH (w:Worker {id: row.worker}), (task:Task {id: row.task_id})
USING INDEX w:Worker(id) USING INDEX task:Task(id)
CREATE (w)-[a:ANSWERED]->(task)
SET a = row {.*, worker: null, task_id: null}
