MATCH (old:Overwritten) WHERE old.overwritten_by = $load AND old.overwritten_kind = $kind
RETURN properties(old) AS row
