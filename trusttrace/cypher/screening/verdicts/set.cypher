UNWIND range(0, size($ids) - 1) AS place
MATCH (n:Identity {id: $ids[place]})
USING INDEX n:Identity(id)
SET n += $properties[place]
// The write has locked the node, so a label given while a run is under way is seen here.
WITH n WHERE n.label IS NOT NULL
RETURN collect(n.id) AS labelled
