// `open` counts the suspect workers whom no one has decided on, and `at_stake` is theirs, as in the queue.
// A decision overturns the model if one of the two calls the account spam or grey and the other doesn't.
CALL () {
  MATCH (w:Worker) WHERE w:Spam OR w:Grey
  CALL (w) {
    MATCH (w)<-[t:TRANSACTED]-()
    RETURN sum(CASE WHEN t.outcome > $approved_above AND coalesce(t.status, '') <> 'pending' THEN t.reward END) AS paid,
           sum(CASE WHEN t.status = 'pending' THEN t.reward END) AS pending
  }
  RETURN count(CASE WHEN w.label IS NULL THEN 1 END) AS open,
         sum(CASE WHEN w.label IS NULL THEN w.spam_probability * (paid + pending) END) AS at_stake,
         sum(CASE WHEN w.label = 'spam' THEN paid END) AS paid_to_confirmed
}
CALL () {
  MATCH (review:Review)-[:ABOUT]->(n)
  WHERE review.decision = coalesce(n.label, CASE WHEN n.verified THEN 'verified' END)
    AND NOT EXISTS { (n)<-[:ABOUT]-(:Review {reverses: review.id}) }
  WITH n, review ORDER BY review.place
  WITH n, head(collect(review)) AS review WHERE review.model_verdict <> 'unknown'
  RETURN count(*) AS reviewed,
         count(CASE WHEN review.decision IN ['spam', 'grey'] XOR review.model_verdict IN ['spam', 'grey'] THEN 1 END) AS overturned
}
RETURN open, round(at_stake, 2) AS at_stake, round(paid_to_confirmed, 2) AS paid_to_confirmed, reviewed, overturned
