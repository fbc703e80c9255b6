MERGE (run:Run {id: $run})
SET run += $record, run.outcome = 'running', run.started = datetime()
