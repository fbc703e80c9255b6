// A review is never changed or deleted: a later one overrides or reverses it.
UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
// This write locks the node, so reviews of one identity get their places in turn.
SET n.reviewing = true REMOVE n.reviewing
WITH row, n, COUNT { (n)<-[:ABOUT]-() } + 1 AS place
MERGE (review:Review {id: row.review})
ON CREATE SET review += $review, review.decision = row.decision, review.note = coalesce(row.note, $review.note),
              review.reverses = row.reverses, review.time = datetime.realtime(), review.place = place
MERGE (review)-[:ABOUT]->(n)
