MATCH (run:Run)
RETURN run.id AS run, run.outcome AS outcome, run.started AS started, run.message AS message,
       run.spam AS spam, run.grey AS grey, run.rings AS rings
ORDER BY toInteger(run) DESC LIMIT $top
