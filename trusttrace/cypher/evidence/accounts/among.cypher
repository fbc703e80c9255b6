// These accounts and the edges between them. Where they have none, the partners that most of them share join in.
CALL () {
  MATCH (n:Worker) WHERE n.id IN $workers RETURN n
  UNION MATCH (n:Requester) WHERE n.id IN $requesters RETURN n
}
WITH collect(n) AS named
WITH named, COLLECT { UNWIND named AS r MATCH (r:Requester)-[e:TRUSTS|DISTRUSTS]->(w) WHERE w IN named RETURN e } AS edges
CALL (named, edges) {
  UNWIND CASE size(edges) WHEN 0 THEN named ELSE [] END AS n
  CALL (n) { MATCH (n)-[e:TRUSTS|DISTRUSTS]-(partner) RETURN e, partner LIMIT 300 }
  WITH partner, collect(e) AS ties ORDER BY size(ties) DESC, partner.id LIMIT $top
  UNWIND ties AS tie
  RETURN collect(DISTINCT partner) AS partners, collect(tie) AS ties
}
RETURN named + partners AS nodes, edges + ties AS edges
