// Who answers fastest?
// Workers by their median seconds for an answer. Needs answers with the time spent.
// $min_answers = 10: the fewest timed answers
// $top = 50: the most rows
MATCH (w:Worker)-[a:ANSWERED]->(:Task)
WHERE a.seconds IS NOT NULL
WITH w, count(a) AS answers, percentileCont(a.seconds, 0.5) AS median_seconds
WHERE answers >= $min_answers
RETURN w.id AS worker, w.verdict AS verdict, answers, median_seconds
ORDER BY median_seconds, worker
LIMIT $top
