RETURN toString(COLLECT { MATCH (run:Run) WHERE run.outcome = 'published' RETURN max(run.finished) }[0]) AS run,
       toString(COLLECT { MATCH (load:Load) RETURN max(load.finished) }[0]) AS load,
       toString(COUNT { (:Review) }) AS reviews,
       toString(COUNT { MATCH (tombstone:Forgotten) WHERE tombstone.pending IS NULL }) AS erasures
