// What work by spam workers is still waiting for a decision?
// This pay can still be held back. `label` is a person's verdict, where there is one.
MATCH (r:Requester)-[t:TRANSACTED {status: 'pending'}]->(w:Worker:Spam)
RETURN w.id AS worker, w.label AS label, r.id AS requester, count(t) AS pending,
       round(sum(coalesce(t.reward, 0.0)), 2) AS pay
ORDER BY pay DESC, pending DESC, worker, requester
