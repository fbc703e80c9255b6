// A run, with the one that was published before it.
MATCH (run:Run {id: $run})
RETURN properties(run) AS run, head(COLLECT {
  MATCH (earlier:Run {outcome: 'published'}) WHERE toInteger(earlier.id) < toInteger(run.id)
  RETURN properties(earlier) ORDER BY toInteger(earlier.id) DESC LIMIT 1
}) AS before
