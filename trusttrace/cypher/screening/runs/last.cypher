MATCH (run:Run {outcome: 'published'})
RETURN run.id AS id, run.finished AS finished ORDER BY toInteger(run.id) DESC LIMIT 1
