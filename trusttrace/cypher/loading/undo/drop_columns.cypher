MATCH (n:Identity) WHERE any(column IN keys($nulls) WHERE n[column] IS NOT NULL)
CALL (n) { SET n += $nulls } IN TRANSACTIONS OF 10000 ROWS
