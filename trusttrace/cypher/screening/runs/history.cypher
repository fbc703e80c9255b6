MATCH (n:Identity {id: $id})
RETURN COLLECT {
  MATCH (run:Run)-[change:CHANGED|WARNED]->(n)
  RETURN {time: run.started, run: run.id, from: coalesce(change.from, change.verdict),
          to: coalesce(change.to, change.verdict), reason: change.reason}
  ORDER BY type(change)
} AS changes
