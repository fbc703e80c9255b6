// The write locks each node until the commit, so that no label comes between this reading and our writing.
UNWIND $ids AS id
MATCH (n:Identity {id: id})
USING INDEX n:Identity(id)
SET n.run = n.run
RETURN id, n.label AS label, n.verdict AS verdict, coalesce(n.overruled, n.lookup, $unscreened) AS model
