CALL () {
  MATCH (old:Overwritten)
  WHERE old[$side] IN $ids OR old.overwritten_kind = $side AND old.id IN $ids
  DELETE old
}
MATCH (run:Run) WHERE $side = 'requester' AND any(anchor IN run.anchors WHERE anchor IN $ids)
SET run.anchors = [anchor IN run.anchors WHERE NOT anchor IN $ids]
