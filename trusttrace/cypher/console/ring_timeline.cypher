// The transactions of the ring's workers by the hour. Dates in the future are left out.
MATCH (ring:Ring {id: $ring})<-[:IN_RING]-(:Worker)<-[t:TRANSACTED]-(r:Requester)
WHERE t.time <= datetime() + duration('P1D')
RETURN t.time.epochSeconds / 3600 AS hour,
       CASE WHEN t.outcome IS NULL THEN 'undecided' WHEN t.outcome <= 0.5 THEN 'rejected'
            WHEN EXISTS { (r)-[:IN_RING]->(ring) } THEN 'suspect' ELSE 'approved' END AS kind,
       count(t) AS transactions
