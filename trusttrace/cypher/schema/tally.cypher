OPTIONAL MATCH (tally:TrustTrace {id: 'tally'})
RETURN coalesce(properties(tally), {}) AS tally
