// Who rejects this worker?
// The requesters who distrust the worker, beside how much they approve of everyone's work.
// $worker: the worker's id
MATCH (r:Requester)-[d:DISTRUSTS]->(:Worker {id: $worker})
RETURN r.id AS requester, r.verdict AS verdict, r.credibility AS credibility,
       d.approved AS approved, d.decided AS decided, r.approval_rate AS usual_approval_rate
ORDER BY coalesce(credibility, 0) DESC, requester
