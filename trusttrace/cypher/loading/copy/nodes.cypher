MATCH (n) RETURN id(n) AS node, labels(n) AS labels, properties(n) AS properties
