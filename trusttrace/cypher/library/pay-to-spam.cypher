// Whose pay went to spam?
// Approved work of spam workers, by the requester who paid for it.
MATCH (r:Requester)-[t:TRANSACTED]->(w:Worker:Spam)
WHERE t.outcome > $approved_above
RETURN r.id AS requester, r.verdict AS verdict, count(DISTINCT w) AS spam_workers,
       count(t) AS approvals, round(sum(coalesce(t.reward, 0.0)), 2) AS pay
ORDER BY pay DESC, approvals DESC, requester
