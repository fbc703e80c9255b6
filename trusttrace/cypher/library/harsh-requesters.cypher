// Which requesters reject honest workers?
// A requester who rejects good work keeps it without paying, or is hiding a ring.
// $min_workers = 5: the fewest honest workers dealt with
// $min_share = 0.5: the least share of them distrusted
MATCH (r:Requester)-[t:TRUSTS|DISTRUSTS]->(:Worker {verdict: 'honest'})
WITH r, count(t) AS honest_workers, count(CASE WHEN t:DISTRUSTS THEN 1 END) AS distrusted
WHERE honest_workers >= $min_workers AND distrusted >= $min_share * honest_workers
RETURN r.id AS requester, r.verdict AS verdict, honest_workers, distrusted,
       round(toFloat(distrusted) / honest_workers, 3) AS share
ORDER BY distrusted DESC, requester
