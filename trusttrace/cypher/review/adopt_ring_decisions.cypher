// In format 1 a decision on a ring was only its members' reviews, which share a `batch`. Give each its record.
MATCH (review:Review)-[:ABOUT]->(n) WHERE review.ring IS NOT NULL
OPTIONAL MATCH (n)<-[:ABOUT]-(reversed:Review {id: review.reverses})
WITH review.ring AS ring, review.batch AS batch, min(review.time) AS time, min(review.reviewer) AS reviewer,
     min(review.note) AS note, min(reversed.batch) AS reverses,
     CASE max(review.decision) WHEN 'grey' THEN 'spam' ELSE max(review.decision) END AS decision,
     collect({account: n, decision: review.decision}) AS members
ORDER BY time
WITH ring, collect({
  members: members,
  fields: {id: batch, ring: ring, time: time, reviewer: reviewer, note: note, reverses: reverses, decision: decision}
}) AS batches
UNWIND range(1, size(batches)) AS place
WITH ring, place, batches[place - 1] AS batch
OPTIONAL MATCH (found:Ring {id: ring})
MERGE (record:RingReview {id: batch.fields.id})
ON CREATE SET record += coalesce(found {.*, id: batch.fields.id}, {kind: 'approval'}), record += batch.fields,
              record.place = place
WITH record, batch WHERE record.decision <> 'reversed'
UNWIND batch.members AS member
WITH record, member, member.account AS n
WITH record, n, CASE
  WHEN n:Worker THEN 'worker'
  WHEN member.decision = 'grey' OR EXISTS { (n)-[:IN_RING {role: 'bribed'}]->(:Ring {id: record.ring}) } THEN 'bribed'
  ELSE 'shill' END AS part
MERGE (n)-[joined:REVIEWED_IN]->(record)
ON CREATE SET joined.role = part
