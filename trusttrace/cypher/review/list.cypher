MATCH (review:Review)-[:ABOUT]->(n) WHERE $review IS NULL OR review.id = $review
RETURN review {.*, role: CASE WHEN n:Worker THEN 'worker' ELSE 'requester' END, identity: n.id} AS review
