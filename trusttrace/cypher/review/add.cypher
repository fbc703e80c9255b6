// A review is never changed or deleted: a later one overrides or reverses it. The accounts are locked already.
UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
WITH row, n, COUNT { (n)<-[:ABOUT]-() } + 1 AS place
MERGE (review:Review {id: row.review})
ON CREATE SET review += $review, review.decision = row.decision, review.note = coalesce(row.note, $review.note),
              review.reverses = row.reverses, review.time = datetime.realtime(), review.place = place,
              review.model_verdict = row.model_verdict, review.model_reason = row.model_reason
MERGE (review)-[:ABOUT]->(n)
