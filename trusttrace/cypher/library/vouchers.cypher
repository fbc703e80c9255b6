// Who vouches for this worker?
// The requesters who trust the worker, most credible first.
// $worker: the worker's id
MATCH (r:Requester)-[t:TRUSTS]->(:Worker {id: $worker})
RETURN r.id AS requester, r.verdict AS verdict, r.credibility AS credibility,
       coalesce(r.verified, false) AS verified, t.approved AS approved, t.decided AS decided
ORDER BY coalesce(credibility, 0) DESC, requester
