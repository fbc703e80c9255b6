// The one statement that sets a verdict. `row.model` is the model's packed row (graph/screening/verdicts.py), or null
// to keep the stored one. A person's label goes on top, and the row that it hides is kept in `overruled`.
UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
// This write locks the node, so a label given while the run is under way is seen below.
SET n.run = coalesce($run, n.run)
WITH n, n.verdict AS before, n.label AS label, coalesce(row.model, n.overruled, n.lookup, $unscreened) AS model
WITH n, before, label, model, split(model, '\t') AS fields
WITH n, before, label, model, CASE WHEN label IS NULL THEN fields ELSE
  [label, CASE label WHEN 'spam' THEN '1' WHEN 'grey' THEN fields[1] ELSE '0' END]
  + CASE label WHEN 'spam' THEN ['0', '0'] ELSE fields[2..4] END
  + fields[4..8]
  + ['Labelled ' + label + ' by a person; the model says ' + fields[0] + '.']
  + fields[9..]
END AS fields
SET n += {
  verdict: fields[0], spam_probability: toFloat(fields[1]), trust_score: toFloat(fields[2]),
  percentile: toFloat(fields[3]), approval_rate: toFloat(fields[4]), transactions: toInteger(fields[5]),
  requesters: CASE WHEN n:Worker THEN toInteger(fields[6]) END,
  workers: CASE WHEN n:Requester THEN toInteger(fields[6]) END,
  ring: nullIf(fields[7], ''), reason: fields[8], credibility: toFloat(fields[9]),
  early_warning: toBoolean(fields[10]), decline_risk: toFloat(fields[11]), inputs: nullIf(fields[12], ''),
  lookup: CASE WHEN label IS NULL THEN model
               ELSE reduce(packed = fields[0], field IN fields[1..] | packed + '\t' + field) END,
  overruled: CASE WHEN label IS NOT NULL THEN model END
}
WITH n, before, fields[0] AS verdict, fields[8] AS reason WHERE verdict <> before
REMOVE n:Spam:Grey
FOREACH (_ IN CASE verdict WHEN 'spam' THEN [1] ELSE [] END | SET n:Spam)
FOREACH (_ IN CASE verdict WHEN 'grey' THEN [1] ELSE [] END | SET n:Grey)
WITH collect([n, before, verdict, reason]) AS changes
MATCH (run:Run {id: $run})
UNWIND changes AS change
WITH run, change, change[0] AS n
CREATE (run)-[:CHANGED {from: change[1], to: change[2], reason: change[3]}]->(n)
