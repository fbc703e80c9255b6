// What the typical worker is usually paid, from a sample that any size of graph answers quickly.
MATCH (w:Worker) WHERE w.id IS NOT NULL
WITH w ORDER BY w.id LIMIT 500
WITH COLLECT { MATCH ()-[t:TRANSACTED]->(w) WHERE t.reward > 0 RETURN t.reward LIMIT 20 } AS rewards
UNWIND rewards AS reward
RETURN percentileDisc(reward, 0.5) AS reward
