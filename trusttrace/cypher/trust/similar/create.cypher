UNWIND range(0, size($requester) - 1) AS row
MATCH (requester) WHERE id(requester) = $requester[row]
MATCH (other) WHERE id(other) = $similar[row]
CREATE (requester)-[:SIMILAR {similarity: $similarity[row], implicit: $implicit[row]}]->(other)
