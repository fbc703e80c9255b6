MATCH (r:Review)-[:ABOUT]->(n:Identity {id: $id})
RETURN r.id AS review, r.time AS time, r.decision AS decision, r.reviewer AS reviewer, r.note AS note,
       r.ring AS ring, EXISTS { (n)<-[:ABOUT]-(:Review {reverses: r.id}) } AS reversed
ORDER BY r.place DESC LIMIT $top
