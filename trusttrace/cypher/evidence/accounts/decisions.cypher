// People's decisions and their reversals, newest first, each with what the model said at the time.
MATCH (one:Review)-[:ABOUT]->(n:Identity {id: $id})
RETURN one.id AS review, one.time AS time, one.decision AS decision, one.reviewer AS reviewer,
       one.note AS note, one.ring AS ring, EXISTS { (n)<-[:ABOUT]-(:Review {reverses: one.id}) } AS reversed,
       one.model_verdict AS model_verdict, one.model_reason AS model_reason
ORDER BY one.place DESC LIMIT $top
