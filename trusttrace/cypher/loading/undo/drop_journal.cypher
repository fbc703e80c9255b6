MATCH (old:Overwritten) WHERE old.overwritten_by = $load
CALL (old) { DELETE old } IN TRANSACTIONS OF 10000 ROWS
