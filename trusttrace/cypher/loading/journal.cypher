// What a load is about to overwrite. These nodes have no relationships, so no path query meets them.
UNWIND $rows AS row
CREATE (old:Overwritten)
SET old = row, old.overwritten_by = $load, old.overwritten_kind = $kind
