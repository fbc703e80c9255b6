// Its decided transactions, apart for suspects and for the rest.
MATCH (n:Identity {id: $id})-[t:TRANSACTED]-(other)
WHERE t.outcome IS NOT NULL AND NOT ($same_ids AND other.id = n.id)
RETURN other:Spam OR other:Grey AS suspect, count(*) AS decided,
       sum(CASE WHEN t.outcome > 0.5 THEN 1 ELSE 0 END) AS approved
