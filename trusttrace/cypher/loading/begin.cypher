MERGE (load:Load {id: $load})
SET load += $record, load.outcome = 'unfinished', load.started = datetime()
WITH load
MATCH (marker:TrustTrace {id: 'graph'})
SET marker += $conventions
