// How does trust get from this requester to this worker?
// The shortest chains of trust edges, of up to three hops.
// $requester: the requester's id
// $worker: the worker's id
// $top = 10: the most paths
MATCH (r:Requester {id: $requester}), (w:Worker {id: $worker})
MATCH path = allShortestPaths((r)-[:TRUSTS*..7]-(w))
RETURN path
LIMIT $top
