// Transactions by the hour. Dates in the future are left out.
MATCH (:Identity {id: $id})-[t:TRANSACTED]-(other)
WHERE t.time <= datetime() + duration('P1D')
RETURN t.time.epochSeconds / 3600 AS hour,
       CASE WHEN t.outcome IS NULL THEN 'undecided' WHEN t.outcome <= 0.5 THEN 'rejected'
            WHEN other:Spam OR other:Grey THEN 'suspect' ELSE 'approved' END AS kind,
       count(t) AS transactions
