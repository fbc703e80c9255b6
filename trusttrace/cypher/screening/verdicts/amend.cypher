// New figures for accounts whose verdict stays, at a fraction of the cost of verdicts/publish.
// That must follow in the same transaction for those returned, to put their label back on top.
UNWIND range(0, size($ids) - 1) AS place
MATCH (n:Identity {id: $ids[place]})
USING INDEX n:Identity(id)
SET n += $changes[place]
// The write has locked the node, so a label given while the run is under way is seen here.
WITH n WHERE n.label IS NOT NULL
RETURN collect(n.id) AS labelled
