RETURN EXISTS {
  UNWIND $ids AS id
  MATCH ()-[t:TRANSACTED]->(w:Worker {id: id})
  USING INDEX w:Worker(id)
  WHERE t.load > $seen_load
  RETURN t
} AS found
