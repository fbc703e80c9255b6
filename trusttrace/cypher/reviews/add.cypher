// A review is never changed or deleted: a later one overrides or reverses it.
UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
// This write locks the node, so reviews of one identity get their places in turn.
SET n.reviewing = true REMOVE n.reviewing
MERGE (review:Review {id: row.review})
ON CREATE SET review += $review, review.decision = row.decision, review.note = coalesce(row.note, $review.note),
              review.reverses = row.reverses, review.time = datetime.realtime(), review.place = COUNT { (n)<-[:ABOUT]-() } + 1
MERGE (review)-[:ABOUT]->(n)
