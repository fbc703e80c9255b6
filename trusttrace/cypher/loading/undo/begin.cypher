MATCH (load:Load {id: $load})
SET load.outcome = 'unfinished'
RETURN load.before AS before, load.after AS after
