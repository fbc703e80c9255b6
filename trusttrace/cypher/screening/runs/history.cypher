MATCH (n:Identity {id: $id})
RETURN COLLECT {
  MATCH (run:Run)-[change:CHANGED]->(n)
  RETURN {time: run.started, run: run.id, from: change.from, to: change.to, reason: change.reason}
} AS changes
