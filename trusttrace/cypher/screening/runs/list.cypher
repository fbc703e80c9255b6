MATCH (run:Run)
RETURN properties(run) AS run ORDER BY toInteger(run.id) DESC
