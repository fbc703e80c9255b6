// As verdicts/packed, by internal ids, which spares the index.
UNWIND $ids AS node
MATCH (n) WHERE id(n) = node
WITH n SKIP 0 WHERE n:Identity
RETURN collect(n.id) AS ids, collect(coalesce(CASE WHEN $own THEN n.overruled END, n.lookup, $unscreened)) AS packed
