MATCH (run:Run {id: $run})
SET run += $record, run.finished = datetime()
WITH run
MATCH (journal:Superseded {run: $run})
DELETE journal
