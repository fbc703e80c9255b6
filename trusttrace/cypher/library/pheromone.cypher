// Which paths lead from this requester to this worker, and what trust pheromone does each carry?
// A trustworthy path carries its mean direct trust. One that ends in distrust carries minus the mean of its other edges.
// $requester: the requester's id
// $worker: the worker's id
// $hops = 1: the longest paths have 2 * hops + 1 edges. At most 3, and beyond 1 a large graph has very many
// $top = 1000: the most rows
MATCH (requester:Requester {id: $requester}), (worker:Worker {id: $worker}) WHERE $hops <= 3
UNWIND range(0, $hops) AS hop
// A pattern would never use an edge twice. These paths may, as long as they don't turn straight back.
UNWIND reduce(paths = [{nodes: [requester], values: []}], step IN range(1, 2 * hop) | COLLECT {
  UNWIND paths AS path
  WITH path, last(path.nodes) AS here
  MATCH (here)-[edge:TRUSTS]-(next) WHERE step = 1 OR next <> path.nodes[-2]
  RETURN {nodes: path.nodes + next, values: path.values + edge.direct_trust}
}) AS path
WITH worker, hop, path, last(path.nodes) AS here WHERE hop = 0 OR path.nodes[-2] <> worker
MATCH (here)-[edge:TRUSTS|DISTRUSTS]->(worker)
WITH worker, hop, path, edge, reduce(sum = 0.0, value IN path.values | sum + value) AS leadIn
RETURN hop, edge:TRUSTS AS trustworthy,
       CASE WHEN edge:TRUSTS THEN (leadIn + edge.direct_trust) / (2 * hop + 1)
            WHEN hop = 0 THEN edge.direct_trust - 1
            ELSE -leadIn / (2 * hop) END AS pheromone,
       [node IN path.nodes + worker | node.id] AS path, path.values + edge.direct_trust AS direct_trust
ORDER BY hop, pheromone DESC
LIMIT $top
