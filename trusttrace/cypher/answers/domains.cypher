// The domains that an earlier `truth` found from the tasks' texts.
MATCH (task:Task) WHERE task.domain IS NOT NULL AND task.given_domain IS NULL AND task.text IS NOT NULL
RETURN task.text AS text, min(task.domain) AS domain
