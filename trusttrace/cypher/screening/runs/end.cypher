MATCH (run:Run {id: $run})
SET run += $record, run.finished = datetime()
