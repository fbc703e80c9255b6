CALL () {
  MATCH (old:Overwritten)
  WHERE any(role IN $roles WHERE old[role] = $id OR old.overwritten_kind = role AND old.id = $id)
  DELETE old
}
MATCH (run:Run) WHERE 'requester' IN $roles AND $id IN run.anchors
SET run.anchors = [anchor IN run.anchors WHERE anchor <> $id]
