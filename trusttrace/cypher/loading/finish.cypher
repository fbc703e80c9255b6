MATCH (load:Load {id: $load})
SET load.outcome = 'done', load.finished = datetime()
