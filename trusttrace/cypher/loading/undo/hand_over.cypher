// Posts have written over some of this load's rows, and those stay. What the load itself replaced there now lies
// beneath the posts, and comes back only if they are taken back too.
MATCH (old:Overwritten) WHERE old.overwritten_by = $load AND old.overwritten_kind IN ['transaction', 'answer']
WITH old, COLLECT {
  MATCH ()-[t:TRANSACTED {key: old.key}]->() RETURN t.load AS load
  UNION ALL
  MATCH ()-[a:ANSWERED {key: old.key}]->() RETURN a.load AS load
}[0] AS latest
WHERE latest > $load
SET old.overwritten_by = latest
