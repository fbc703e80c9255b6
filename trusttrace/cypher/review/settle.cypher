// The label and the verified mark follow from the latest reviews that are not reversed.
// A suspect is never verified too: of the two decisions, the later one holds.
UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
WITH n, COLLECT {
  MATCH (n)<-[:ABOUT]-(review:Review) WHERE NOT EXISTS { (n)<-[:ABOUT]-(:Review {reverses: review.id}) }
  RETURN review.decision ORDER BY review.place DESC
} AS decisions
WITH n, head([one IN decisions WHERE one IN ['spam', 'grey', 'distrusted', 'honest']]) AS label,
     head([one IN decisions WHERE one IN ['spam', 'grey', 'verified']]) AS suspect_or_verified,
     head([one IN decisions WHERE one IN ['spam', 'grey', 'verified', 'unverified']]) AS mark
SET n.label = CASE WHEN label IN ['spam', 'grey'] AND suspect_or_verified = 'verified' THEN null ELSE label END,
    n.verified = CASE WHEN mark = 'verified' THEN true END
