RETURN [
  toString(COLLECT { MATCH (run:Run) WHERE run.outcome = 'published' RETURN max(run.finished) }[0]),
  toString(COLLECT { MATCH (load:Load) RETURN max(load.finished) }[0]),
  toString(COUNT { (:Review) }),
  toString(COUNT { MATCH (tombstone:Forgotten) WHERE tombstone.pending IS NULL })
] AS revision
