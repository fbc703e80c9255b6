OPTIONAL MATCH (marker:TrustTrace {id: 'graph'})
RETURN properties(marker) AS marker,
       EXISTS { (load:Load) WHERE load.outcome IN ['unfinished', 'undoing'] }
         OR EXISTS { (:Run {outcome: 'running'}) }
         OR EXISTS { (tombstone:Forgotten) WHERE tombstone.pending IS NOT NULL } AS unfinished,
       COLLECT { MATCH (tombstone:Forgotten) RETURN tombstone.hash } AS erased
