// Spam accounts, once for each platform that they were on. One known only by its answers has no platform.
MATCH (n:Identity:Spam)
OPTIONAL MATCH (n)-[t:TRANSACTED]-()
WITH n, t
WHERE ($requester IS NULL OR startNode(t).id = $requester) AND ($batch IS NULL OR t.batch = $batch)
RETURN DISTINCT coalesce(t.platform, 'plain') AS platform, n.id AS id, n.label AS label, n.reason AS reason
ORDER BY id
