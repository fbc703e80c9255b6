// The latest runs, each with the figures that it left behind.
MATCH (run:Run)
RETURN run.id AS run, run.outcome AS outcome, run.started AS started, run.message AS message,
       run.spam + run.grey AS suspects, run.open AS open, run.at_stake AS at_stake,
       run.paid_to_confirmed AS paid_to_confirmed, run.reviewed AS reviewed, run.overturned AS overturned
ORDER BY toInteger(run) DESC LIMIT $top
