// Spam workers, once for each platform that they worked on. One known only by answers has no platform.
MATCH (w:Worker:Spam)
OPTIONAL MATCH (r:Requester)-[t:TRANSACTED]->(w)
WITH w, r, t
WHERE ($requester IS NULL OR r.id = $requester) AND ($batch IS NULL OR t.batch = $batch)
RETURN DISTINCT coalesce(t.platform, 'plain') AS platform, w.id AS worker, w.label AS label, w.reason AS reason
ORDER BY worker
