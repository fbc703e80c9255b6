MATCH (start)-[edge]->(end) RETURN id(start) AS start, id(end) AS end, type(edge) AS type, properties(edge) AS properties
