MATCH (run:Run {outcome: 'running'})
RETURN run.id AS id
