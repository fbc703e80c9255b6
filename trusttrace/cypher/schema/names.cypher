// Neo4j makes a commit of its own for each name that it hasn't met, which would outdate the cache. So it meets
// those of loads, screens and reviews at the start. A name that is missing here costs one more reading of the graph.
CREATE (n:Spam:Grey:Ring:Run:Load:Review:RingReview:Appeal:Overwritten:Superseded:LoggedCommit:ScoreModel)
CREATE (n)-[:TRUSTS]->(n), (n)-[:DISTRUSTS]->(n), (n)-[:IN_RING]->(n), (n)-[:CHANGED]->(n), (n)-[:ABOUT]->(n),
       (n)-[:REVIEWED_IN]->(n), (n)-[:APPEALS]->(n), (n)-[:WARNED]->(n), (n)-[:SIMILAR]->(n)
SET n = {
  workers: 0, lookup: 0, overruled: 0, verified: 0, reviewing: 0, arranged: 0,
  outcome: 0, started: 0, finished: 0, method: 0, model: 0, settings: 0, timings: 0, message: 0,
  anchors: 0, anchors_verified: 0, digest: 0, accepted: 0, spam: 0, grey: 0, distrusted: 0, honest: 0,
  unknown: 0, rings: 0, new_rings: 0, new_spam: 0, cleared: 0, open: 0, reviewed: 0, overturned: 0,
  paid_to_confirmed: 0, hidden_decisions: 0, score_auc: 0, score_log_loss: 0, rate_auc: 0, rate_log_loss: 0,
  posted: 0, number: 0, name: 0, content: 0,
  truth: 0, confidence: 0, domain: 0, low: 0, high: 0, tied: 0, expertise_domains: 0, expertise_levels: 0,
  expertise_answers: 0,
  from: 0, to: 0, role: 0, ids: 0, rows: 0,
  evidence: 0, kind: 0, reasons: 0, at_stake: 0, first_day: 0, last_day: 0, approvals: 0, pay: 0,
  raters: 0, witnesses: 0, gainers: 0, targets: 0, sketch: 0,
  decision: 0, time: 0, reviewer: 0, note: 0, place: 0, reverses: 0, batch: 0, file: 0, model_verdict: 0,
  model_reason: 0, through: 0, decided: 0, closed_at: 0, verdict_after: 0, shown_words: 0,
  superseded: 0, file_load: 0, overwritten_place: 0, screening: 0, seen_load: 0, removals: 0, runs: 0, parts: 0, mark: 0,
  requester: 0, worker: 0, overwritten_by: 0, overwritten_kind: 0, held: 0, similarity: 0,
  implicit: 0, warnings: 0, new_warnings: 0, new_distrusted: 0, alert: 0, trail: 0,
  trust_threshold: 0, threshold_given: 0, same_ids: 0, scale: 0, columns: 0, properties: 0, salt_check: 0, keyed_by: 0
}
SET n += $fields
DETACH DELETE n
