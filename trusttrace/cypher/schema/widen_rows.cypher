// Format 1 packed 14 fields, the last being the run. Three empty ones go in before it, for the trust vector.
MATCH (n:Identity) WHERE size(split(n.lookup, '\t')) = 14
CALL (n) {
  WITH [row IN [n.lookup, n.overruled] | left(row, size(row) - size(last(split(row, '\t')))) + '\t\t\t' + last(split(row, '\t'))] AS rows
  SET n.lookup = head(rows), n.overruled = last(rows)
} IN TRANSACTIONS OF 20000 ROWS
