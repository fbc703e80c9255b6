// How the ring's workers fare with its own requesters, and with everyone else.
MATCH (ring:Ring {id: $ring})<-[:IN_RING]-(:Worker)<-[t:TRANSACTED]-(r:Requester)
RETURN EXISTS { (r)-[:IN_RING]->(ring) } AS inside, count(DISTINCT r) AS parties,
       count(CASE WHEN t.outcome > $approved_above THEN 1 END) AS approved, count(t.outcome) AS decided,
       sum(CASE WHEN t.outcome > $approved_above THEN t.reward END) AS pay
ORDER BY inside DESC
