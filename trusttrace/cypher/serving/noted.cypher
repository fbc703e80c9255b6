// There are fewer notes than were read before only if the graph has been replaced.
WITH COUNT { (:Unscreened) } AS count
WITH count, COLLECT { MATCH (note:Unscreened) WHERE note.number > $after OR count < $after RETURN note } AS notes
RETURN count,
       COLLECT { UNWIND notes AS note UNWIND note.worker AS id RETURN DISTINCT id } AS worker,
       COLLECT { UNWIND notes AS note UNWIND note.requester AS id RETURN DISTINCT id } AS requester
