MATCH (ring:Ring {id: $ring})
RETURN properties(ring) AS ring
