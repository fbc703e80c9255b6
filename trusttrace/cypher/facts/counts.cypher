// One snapshot of the sizes that Neo4j keeps count of anyway.
CALL () { MATCH (n:Requester) RETURN count(n) AS requesters }
CALL () { MATCH (n:Worker) RETURN count(n) AS workers }
CALL () { MATCH ()-[t:TRANSACTED]->() RETURN count(t) AS transactions }
CALL () { MATCH ()-[a:ANSWERED]->() RETURN count(a) AS answers }
RETURN requesters, workers, transactions, answers
