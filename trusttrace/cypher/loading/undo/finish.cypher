MATCH (load:Load {id: $load})
SET load.outcome = $outcome, load.finished = datetime(), load.unreported = true
