// At stake: the pay for work approved or still pending, times the spam probability. Where the data has no
// pay, the number of such transactions decides.
MATCH (n:Identity)
WHERE (n.verdict IN $verdicts OR $early_warning AND n.early_warning)
  AND (n.label IS NOT NULL) IN $decided
  AND ($ring = '' OR n.ring = $ring)
  AND ($search = '' OR toLower(n.id) CONTAINS toLower($search))
CALL (n) {
  MATCH (n)-[t:TRANSACTED]-()
  WHERE t.outcome > $approved_above OR t.status = 'pending'
  RETURN count(t) AS work, sum(coalesce(t.reward, 0.0)) AS pay
}
WITH n, work, pay, coalesce(n.spam_probability, 0.0) AS probability
ORDER BY n.id = $search DESC, probability * pay DESC, probability * work DESC, work DESC, n.id
WITH collect({account: n, probability: probability, pay: pay}) AS ranked
UNWIND ranked[$skip..$skip + $top] AS row
WITH size(ranked) AS total, row.account AS n, row.probability AS probability, row.pay AS pay
RETURN n.id AS id, n.verdict AS verdict, n.label AS label, n.spam_probability AS spam_probability,
       round(probability * pay, 2) AS at_stake, round(pay, 2) AS pay, n.trust_score AS trust_score,
       n.approval_rate AS approval_rate, n.transactions AS transactions, n.ring AS ring, n.reason AS reason,
       total
