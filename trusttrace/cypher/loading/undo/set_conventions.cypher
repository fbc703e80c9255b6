MATCH (marker:TrustTrace {id: 'graph'}) SET marker += $conventions
