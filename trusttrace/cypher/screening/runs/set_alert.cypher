MATCH (run:Run {id: $run})
SET run.alert = $state
