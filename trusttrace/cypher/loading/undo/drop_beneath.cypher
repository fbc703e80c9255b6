// The copies that later posts kept of this load's rows.
MATCH (old:Overwritten) WHERE old.overwritten_by > $load AND old.load = $load
DELETE old
