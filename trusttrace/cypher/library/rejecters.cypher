// Who rejects this worker?
// The requesters who distrust the worker, beside how much they approve of everyone's work.
// $worker: the worker's id
MATCH (r:Requester)-[d:DISTRUSTS]->(w:Worker {id: $worker})
RETURN r.id AS requester, r.verdict AS verdict, r.credibility AS credibility,
       COUNT { (r)-[t:TRANSACTED]->(w) WHERE t.outcome > $approved_above } AS approved,
       d.decided AS decided, d.direct_trust AS direct_trust, r.approval_rate AS usual_approval_rate
ORDER BY coalesce(credibility, 0) DESC, requester
