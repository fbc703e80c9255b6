// Who vouches for this worker?
// The requesters who trust the worker, most credible first.
// $worker: the worker's id
MATCH (r:Requester)-[e:TRUSTS]->(w:Worker {id: $worker})
RETURN r.id AS requester, r.verdict AS verdict, r.credibility AS credibility,
       coalesce(r.verified, false) AS verified,
       COUNT { (r)-[t:TRANSACTED]->(w) WHERE t.outcome > $approved_above } AS approved,
       e.decided AS decided, e.direct_trust AS direct_trust
ORDER BY coalesce(credibility, 0) DESC, requester
