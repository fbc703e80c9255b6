// The label and the verified mark follow from the latest reviews that stand.
UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
WITH n, COLLECT { MATCH (n)<-[:ABOUT]-(review:Review) RETURN review ORDER BY review.place DESC } AS reviews
WITH n, [review IN reviews WHERE NOT review.id IN [other IN reviews | coalesce(other.reverses, '')] | review.decision] AS standing
WITH n, head([decision IN standing WHERE decision IN ['spam', 'grey', 'distrusted', 'honest']]) AS label,
     head([decision IN standing WHERE decision IN ['verified', 'unverified', 'spam', 'grey']]) AS mark
SET n.label = label, n.verified = CASE WHEN mark = 'verified' THEN true END
