UNWIND $nodes AS node
MATCH (w) WHERE id(w) = node
MATCH (w)-[a:ANSWERED]->(task)
RETURN collect([a.key, w.id, task.id, a.value, a.time.epochSeconds * 1000000 + a.time.microsecond,
                a.seconds, a.transaction]) AS answers
