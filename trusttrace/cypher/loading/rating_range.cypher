MATCH ()-[t:TRANSACTED]->()
RETURN min(t.rating) AS lowest, max(t.rating) AS highest
