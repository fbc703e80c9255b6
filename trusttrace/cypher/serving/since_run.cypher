// The last published run, the last load that it saw, and the loads that have ended or been taken back since.
OPTIONAL MATCH (run:Run {outcome: 'published'})
WITH run ORDER BY toInteger(run.id) DESC LIMIT 1
OPTIONAL MATCH (load:Load) WHERE load.finished IS NOT NULL
RETURN run.id AS run, run.finished AS finished, run.settings AS settings, EXISTS { (:ScoreModel) } AS has_model,
       max(CASE WHEN load.finished <= run.finished AND load.outcome = 'done' THEN load.id END) AS seen_load,
       collect(CASE WHEN run IS NULL OR load.finished > run.finished THEN
         load {.outcome, .posted, was_seen: load.started < run.finished, finished: toString(load.finished)}
       END) AS later
