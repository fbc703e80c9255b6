// Which requesters approve only each other's workers?
// Pairs who trust nearly the same workers, and hardly anyone else. Busy requesters and workers are left out.
// $min_shared = 3: the fewest workers in common
// $min_overlap = 0.6: the least share of each one's workers that the other trusts too
// $max_degree = 50: leave out requesters and workers with more trust edges than this
MATCH (w:Worker)
WHERE 2 <= COUNT { (w)<-[:TRUSTS]-() } <= $max_degree
MATCH (a:Requester)-[:TRUSTS]->(w)
WITH w, a, COUNT { (a)-[:TRUSTS]->() } AS degree
WHERE $min_shared <= degree <= $max_degree
WITH w, collect({id: a.id, degree: degree}) AS approvers
UNWIND approvers AS a
UNWIND approvers AS b
WITH a, b
WHERE a.id < b.id
WITH a.id AS requester, b.id AS other_requester,
     CASE WHEN a.degree > b.degree THEN a.degree ELSE b.degree END AS larger, count(*) AS shared_workers
WHERE shared_workers >= $min_shared AND shared_workers >= $min_overlap * larger
RETURN requester, other_requester, shared_workers, round(toFloat(shared_workers) / larger, 3) AS overlap
ORDER BY shared_workers DESC, requester, other_requester
