// The shortest chains between two accounts, of up to seven edges: of trust alone,
// or with $distrust those among the shortest of any kind that have a distrust edge.
MATCH (a:Worker|Requester {id: $from_id}) WHERE a:Worker = ($from_role = 'worker')
MATCH (b:Worker|Requester {id: $to_id}) WHERE b:Worker = ($to_role = 'worker')
CALL (a, b) {
  WITH a, b WHERE NOT $distrust
  MATCH path = allShortestPaths((a)-[:TRUSTS*..7]-(b))
  RETURN path LIMIT $top
  UNION ALL
  WITH a, b WHERE $distrust
  MATCH path = allShortestPaths((a)-[:TRUSTS|DISTRUSTS*..7]-(b))
  WITH path SKIP 0 WHERE any(e IN relationships(path) WHERE e:DISTRUSTS)
  RETURN path LIMIT $top
}
RETURN path
ORDER BY [n IN nodes(path) | n.id]
