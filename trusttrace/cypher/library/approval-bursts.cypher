// Who got a burst of approvals?
// Workers with many approvals inside one clock window.
// $minutes = 60: the length of the window
// $min_approvals = 5: the fewest approvals in it
MATCH (r:Requester)-[t:TRANSACTED]->(w:Worker)
WHERE t.outcome > $approved_above AND t.time IS NOT NULL
WITH w, t.time.epochSeconds / toInteger(60 * $minutes) AS slot,
     count(*) AS approvals, count(DISTINCT r) AS requesters, min(t.time) AS first, max(t.time) AS last
WHERE approvals >= $min_approvals
RETURN w.id AS worker, w.verdict AS verdict, approvals, requesters, first, last
ORDER BY approvals DESC, worker, first
