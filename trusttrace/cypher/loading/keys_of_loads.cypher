MATCH ()-[t:TRANSACTED]->() WHERE t.load IN $loads
WITH t LIMIT $limit
RETURN collect(t.key) AS keys
