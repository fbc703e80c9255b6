// Who are the most suspect workers?
// $top = 100: the most rows
MATCH (w:Worker)
WHERE w:Spam OR w:Grey
RETURN w.id AS worker, w.verdict AS verdict, w.spam_probability AS spam_probability,
       w.approval_rate AS approval_rate, w.ring AS ring, w.reason AS reason
ORDER BY coalesce(spam_probability, 0) DESC, worker
LIMIT $top
