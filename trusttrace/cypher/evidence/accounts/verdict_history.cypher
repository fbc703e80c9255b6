MATCH (run:Run)-[change:CHANGED]->(:Identity {id: $id})
RETURN run.id AS run, coalesce(run.finished, run.started) AS time, change.from AS was, change.to AS became
ORDER BY time DESC LIMIT $top
