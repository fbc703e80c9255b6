// One requester's explicit similarity to everyone else, over its edges of $type: 'TRUSTS' or 'DISTRUSTS'.
MATCH (requester:Requester {id: $requester})-[edge:TRUSTS|DISTRUSTS]->()
WITH requester, avg(edge.direct_trust) AS mean, count(CASE WHEN type(edge) = $type THEN 1 END) AS chosen
MATCH (requester)-[ours:TRUSTS|DISTRUSTS]->(worker) WHERE type(ours) = $type
WITH worker, requester, chosen, ours.direct_trust AS ours, ours.direct_trust - mean AS x
MATCH (worker)<-[theirs:TRUSTS|DISTRUSTS]-(other) WHERE type(theirs) = $type AND other <> requester
WITH other, chosen, ours, x, theirs.direct_trust AS y
WITH other, chosen, count(*) AS shared, sum(x) AS sumX, sum(x * x) AS xx, sum(x * y) AS sumXY,
     avg(y) AS sharedMean, stDevP(y) AS spread, avg(abs(ours - y)) AS difference
CALL (other) {
  MATCH (other)-[edge:TRUSTS|DISTRUSTS]->()
  RETURN avg(edge.direct_trust) AS otherMean, count(CASE WHEN type(edge) = $type THEN 1 END) AS otherChosen
}
WITH other, xx, difference, sumXY - otherMean * sumX AS xy,
     shared * (spread ^ 2 + (sharedMean - otherMean) ^ 2) AS yy,
     toFloat(shared) / (chosen + otherChosen - shared) AS overlap
// Correlation is undefined where either side never deviates from its mean, and agreement stands in.
WITH other, overlap, CASE WHEN xx < $flat OR yy < $flat THEN 1 - difference ELSE xy / sqrt(xx * yy) END AS alike
WITH avg(overlap) AS meanOverlap, collect({id: other.id, alike: alike, overlap: overlap}) AS others
RETURN [other IN others | other.id] AS ids,
       [other IN others | other.alike / (1 + exp(-other.overlap / meanOverlap))] AS values
