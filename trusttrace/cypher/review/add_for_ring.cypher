// A decision on a ring keeps a copy of the ring, since a later screen may dissolve it.
// Nothing is stored if the ring has had another decision since the reviewer saw it.
MATCH (ring:Ring|RingReview {id: $node})
WITH ring, COUNT { (:RingReview {ring: $review.ring}) } AS earlier
WHERE earlier = $seen_reviews
CREATE (review:RingReview)
SET review = ring {.*, id: $review.id}, review += $review,
    review.time = datetime.realtime(), review.place = earlier + 1
WITH ring, review
CALL (ring, review) {
  MATCH (n)-[member:IN_RING|REVIEWED_IN]->(ring) WHERE review.decision <> 'reversed'
  CREATE (n)-[:REVIEWED_IN {role: member.role}]->(review)
}
RETURN review.id AS id
