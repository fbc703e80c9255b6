// The recent runs whose alert has not reached the webhook, and one more, oldest first.
MATCH (run:Run) WHERE run.id = $also OR (run.alert = 'unsent' AND run.finished > $since)
RETURN run.id AS id, run.finished AS finished ORDER BY toInteger(run.id)
