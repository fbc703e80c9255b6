// Notes name nobody who has left the graph. They are numbered by their count, so they go only all together.
MATCH (note:Unscreened)
SET note.worker = COLLECT { UNWIND note.worker AS id MATCH (n:Worker {id: id}) USING INDEX n:Worker(id) RETURN id },
    note.requester = COLLECT { UNWIND note.requester AS id MATCH (n:Requester {id: id}) USING INDEX n:Requester(id) RETURN id }
WITH note WHERE NOT EXISTS { (:Worker) }
DELETE note
