// Lock these accounts until the transaction ends, and list those that are no longer as the reviewer saw them.
UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
SET n.reviewing = true REMOVE n.reviewing
WITH row, n
WHERE n.verdict <> row.seen_verdict OR COUNT { (n)<-[:ABOUT]-() } <> row.seen_reviews
RETURN n.id AS id, n.verdict AS verdict,
       head(COLLECT { MATCH (n)<-[:ABOUT]-(review:Review) WHERE review.place > row.seen_reviews
                      RETURN review.reviewer ORDER BY review.place DESC }) AS reviewer
