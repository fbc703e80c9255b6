// The one statement that sets a verdict. `row.model` is the model's packed row (graph/screening/verdicts.py), or
// null to keep the stored one. `$at` gives each field's place in it. A person's label goes on top, and the row that
// it hides is kept in `overruled`.
UNWIND $rows AS row
MATCH (n:Identity {id: row.id})
USING INDEX n:Identity(id)
// This write locks the node, so a label given while the run is under way is seen below.
SET n.run = n.run
WITH n, n.verdict AS before, n.label AS label, coalesce(row.model, n.overruled, n.lookup, $unscreened) AS model
WITH n, before, label, model, split(model, '\t') AS fields
WITH n, before, label, model, fields, CASE
  WHEN label IS NULL THEN null
  WHEN label = 'spam' THEN {spam_probability: '1', trust_score: '0', percentile: '0'}
  WHEN label = 'grey' THEN {}
  // A cleared suspect's approvals count as real: its approval rate, shrunk, until the next screen scores and ranks it.
  WHEN label = 'honest' AND fields[$at.verdict] IN ['spam', 'grey'] THEN {spam_probability: '0', percentile: '', trust_score: toString(round(
    reduce(score = toFloat(fields[$at.trust_score]),
           rate IN [(toFloat(fields[$at.approval_rate]) * toFloat(fields[$at.requesters]) + 0.5) / (toFloat(fields[$at.requesters]) + 1)]
           | CASE WHEN rate > score THEN rate ELSE score END), 3))}
  ELSE {spam_probability: '0'}
END AS labelled
WITH n, before, label, model, fields, labelled {
  .*, verdict: label,
  reason: 'Labelled ' + label + ' by a person. The model says ' + fields[$at.verdict] + ': ' + fields[$at.reason]
} AS labelled
WITH n, before, label, model,
     CASE WHEN label IS NULL THEN fields ELSE [name IN $fields | coalesce(labelled[name], fields[$at[name]])] END AS fields
SET n += {
  verdict: fields[$at.verdict],
  spam_probability: toFloat(fields[$at.spam_probability]),
  trust_score: toFloat(fields[$at.trust_score]),
  percentile: toFloat(fields[$at.percentile]),
  approval_rate: toFloat(fields[$at.approval_rate]),
  transactions: toInteger(fields[$at.transactions]),
  requesters: CASE WHEN n:Worker THEN toInteger(fields[$at.requesters]) END,
  workers: CASE WHEN n:Requester THEN toInteger(fields[$at.requesters]) END,
  ring: nullIf(fields[$at.ring], ''),
  reason: fields[$at.reason],
  credibility: toFloat(fields[$at.credibility]),
  early_warning: toBoolean(fields[$at.early_warning]),
  decline_risk: toFloat(fields[$at.decline_risk]),
  inputs: nullIf(fields[$at.inputs], ''),
  wtv_verified: toFloat(fields[$at.wtv_verified]),
  wtv_active: toFloat(fields[$at.wtv_active]),
  wtv_ordinary: toFloat(fields[$at.wtv_ordinary]),
  run: nullIf(fields[$at.run], ''),
  lookup: CASE WHEN label IS NULL THEN model
               ELSE reduce(packed = head(fields), field IN tail(fields) | packed + '\t' + field) END,
  overruled: CASE WHEN label IS NOT NULL THEN model END
}
WITH n, before, fields[$at.verdict] AS verdict, fields[$at.reason] AS reason WHERE verdict <> before
REMOVE n:Spam:Grey
FOREACH (_ IN CASE verdict WHEN 'spam' THEN [1] ELSE [] END | SET n:Spam)
FOREACH (_ IN CASE verdict WHEN 'grey' THEN [1] ELSE [] END | SET n:Grey)
WITH collect({node: n, from: before, to: verdict, reason: reason}) AS changes
MATCH (run:Run {id: $run})
UNWIND changes AS change
WITH run, change, change.node AS n
CREATE (run)-[:CHANGED {from: change.from, to: change.to, reason: change.reason}]->(n)
