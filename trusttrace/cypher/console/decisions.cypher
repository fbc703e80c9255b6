MATCH (review:Review)-[:ABOUT]->(n:Identity {id: $id})
RETURN review.id AS review, review.time AS time, review.decision AS decision, review.reviewer AS reviewer,
       review.note AS note, review.ring AS ring,
       EXISTS { (n)<-[:ABOUT]-(:Review {reverses: review.id}) } AS reversed
ORDER BY review.place DESC LIMIT $top
