// A requester whose work has moved to another is left only in what the move overwrote.
RETURN COLLECT { MATCH (n:Identity) RETURN n.id }
     + COLLECT { MATCH (old:Overwritten) WHERE old[$side] IS NOT NULL RETURN DISTINCT old[$side] } AS ids
