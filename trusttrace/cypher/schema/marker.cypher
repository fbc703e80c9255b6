OPTIONAL MATCH (marker:TrustTrace {id: 'graph'})
RETURN properties(marker) AS marker,
       EXISTS { (:Load {outcome: 'unfinished'}) } OR EXISTS { (gone:Forgotten) WHERE gone.pending IS NOT NULL } AS unfinished
