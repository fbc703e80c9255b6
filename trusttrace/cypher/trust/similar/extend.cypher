// One more step in each chain of similar requesters, unless the chains are long enough.
CALL (steps) {
  UNWIND [each IN last(steps) WHERE each.near AND size(steps) <= $hops] AS each
  WITH last(each.chain) AS here, collect(each) AS chains
  // The explicit similarity of `here` to everyone who shares a worker with it, the most similar first.
  CALL (here) {
    MATCH (here)-[edge:TRUSTS|DISTRUSTS]->()
    WITH avg(edge.direct_trust) AS mean, count(CASE WHEN type(edge) = toUpper($kind) + 'S' THEN 1 END) AS chosen
    MATCH (here)-[ours:TRUSTS|DISTRUSTS]->(worker) WHERE type(ours) = toUpper($kind) + 'S'
    WITH worker, chosen, ours.direct_trust AS ours, ours.direct_trust - mean AS x
    MATCH (worker)<-[theirs:TRUSTS|DISTRUSTS]-(other) WHERE type(theirs) = toUpper($kind) + 'S' AND other <> here
    WITH other, chosen, ours, x, theirs.direct_trust AS y
    WITH other, chosen, count(*) AS shared, sum(x) AS sumX, sum(x * x) AS xx, sum(x * y) AS sumXY,
         avg(y) AS sharedMean, stDevP(y) AS spread, avg(abs(ours - y)) AS difference
    CALL (other) {
      MATCH (other)-[edge:TRUSTS|DISTRUSTS]->()
      RETURN avg(edge.direct_trust) AS otherMean,
             count(CASE WHEN type(edge) = toUpper($kind) + 'S' THEN 1 END) AS otherChosen
    }
    WITH other, xx, difference, sumXY - otherMean * sumX AS xy,
         shared * (spread ^ 2 + (sharedMean - otherMean) ^ 2) AS yy,
         toFloat(shared) / (chosen + otherChosen - shared) AS overlap
    // Correlation is undefined where either side never deviates from its mean, and agreement stands in.
    WITH other, overlap, CASE WHEN xx < 1e-12 OR yy < 1e-12 THEN 1 - difference ELSE xy / sqrt(xx * yy) END AS alike
    WITH avg(overlap) AS meanOverlap, collect({other: other, alike: alike, overlap: overlap}) AS found
    UNWIND found AS one
    WITH one.other AS other, round(one.alike / (1 + exp(-one.overlap / meanOverlap)), 9) AS similarity
    ORDER BY similarity DESC, other.id
    WHERE similarity > 0
    RETURN collect({other: other, similarity: similarity}) AS ranked
  }
  // The first step keeps those beyond the nearest too, for the column `similarity`. They start no chain.
  UNWIND range(0, size(CASE size(steps) WHEN 1 THEN ranked ELSE ranked[..$nearest] END) - 1) AS place
  UNWIND chains AS each
  WITH each, ranked[place] AS next, place < $nearest AS near WHERE NOT next.other IN each.chain
  RETURN collect({chain: each.chain + next.other, product: each.product * next.similarity, near: near}) AS longer
}
WITH steps + [longer] AS steps
