// A decision on a ring is a review of each member at the time.
MATCH (review:Review {ring: $ring})-[:ABOUT]->(n) WHERE review.decision <> 'reversed'
WITH review, EXISTS { (n)<-[:ABOUT]-(:Review {reverses: review.id}) } AS reversed
RETURN review.batch AS batch, review.reviewer AS reviewer, review.note AS note, max(review.time) AS time,
       CASE max(review.decision) WHEN 'honest' THEN 'cleared' ELSE 'confirmed' END AS decision,
       count(review) AS accounts, min(reversed) AS reversed
ORDER BY time DESC LIMIT $top
