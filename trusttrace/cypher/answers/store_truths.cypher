UNWIND $rows AS row
MATCH (task:Task {id: row.task_id})
SET task.truth = row.truth, task.confidence = row.confidence, task.domain = row.domain, task.kind = row.kind,
    task.low = row.low, task.high = row.high, task.tied = row.tied
