// The shortest chains between two accounts, of up to three hops.
CALL () {
  MATCH (a:Worker {id: $from_id}) WHERE $from_role = 'worker' RETURN a
  UNION MATCH (a:Requester {id: $from_id}) WHERE $from_role = 'requester' RETURN a
}
CALL () {
  MATCH (b:Worker {id: $to_id}) WHERE $to_role = 'worker' RETURN b
  UNION MATCH (b:Requester {id: $to_id}) WHERE $to_role = 'requester' RETURN b
}
MATCH path = allShortestPaths((a)-[:TRUSTS|DISTRUSTS*..7]-(b))
WHERE all(e IN relationships(path) WHERE e:TRUSTS OR $distrust)
RETURN path
LIMIT $top
