MATCH (run:Run {outcome: 'published'})
WITH max(run.finished) AS screened
MATCH (load:Load) WHERE load.outcome = 'done' AND load.finished <= screened
RETURN max(load.id) AS load
