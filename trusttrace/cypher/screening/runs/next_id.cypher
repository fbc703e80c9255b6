MATCH (run:Run)
RETURN toString(coalesce(max(toInteger(run.id)), 0) + 1) AS id
