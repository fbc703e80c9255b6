// Decisions on the ring and their reversals, newest first. `accounts` counts the members that a decision labelled.
MATCH (one:RingReview {ring: $ring})
RETURN one.id AS review, one.time AS time, one.decision AS decision, one.reviewer AS reviewer,
       one.note AS note, EXISTS { (:RingReview {reverses: one.id}) } AS reversed,
       COUNT { (one)<-[:REVIEWED_IN]-()<-[:ABOUT]-(:Review {batch: one.id}) } AS accounts
ORDER BY one.place DESC
