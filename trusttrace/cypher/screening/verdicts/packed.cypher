// `$own` asks for the model's own row, where a person's label hides it.
UNWIND $ids AS id
MATCH (n:Identity {id: id})
USING INDEX n:Identity(id)
RETURN collect(id) AS ids, collect(coalesce(CASE WHEN $own THEN n.overruled END, n.lookup, $unscreened)) AS packed
