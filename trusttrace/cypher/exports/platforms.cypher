// These accounts, once for each platform that they were on. One known only by its answers has no platform.
UNWIND $ids AS id
MATCH (n:Identity {id: id})
OPTIONAL MATCH (n)-[t:TRANSACTED]-()
WITH n, t
WHERE ($requester IS NULL OR startNode(t).id = $requester) AND ($batch IS NULL OR t.batch = $batch)
RETURN DISTINCT coalesce(t.platform, 'plain') AS platform, n.id AS id
ORDER BY id
