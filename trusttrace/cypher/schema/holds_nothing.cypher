RETURN NOT EXISTS { MATCH (n) WHERE NOT n:TrustTrace } AS empty
