OPTIONAL MATCH (marker:TrustTrace {id: 'graph'})
RETURN properties(marker) AS marker, EXISTS { (:Load {outcome: 'unfinished'}) } AS unfinished
