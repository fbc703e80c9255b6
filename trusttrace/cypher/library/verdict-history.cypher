// Why did this worker's verdict change?
// $worker: the worker's id
MATCH (run:Run)-[change:CHANGED]->(:Worker {id: $worker})
RETURN run.id AS run, run.finished AS time, change.from AS was, change.to AS became, change.reason AS reason
ORDER BY time DESC
