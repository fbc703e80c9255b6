// Which requesters judge workers as this one does, directly or through a chain of similar requesters?
// Implicit similarity is the product of the similarities along each chain to a requester, over the number of chains.
// $requester: the requester's id
// $hops = 2: the most steps in a chain, up to 3
// $kind = "trust": compare by the workers that both trust, or both distrust
// $nearest = 20: each step goes to one of this many most similar requesters
// $top = 20: the most rows
MATCH (start:Requester {id: $requester}) WHERE 1 <= $hops <= 3
WITH [[{chain: [start], product: 1.0, near: true}]] AS steps
@include trust/similar/extend
@include trust/similar/extend
@include trust/similar/extend
WITH reduce(found = [], step IN tail(steps) | found + step) AS found
WITH found, size([each IN found WHERE each.near]) AS chains
UNWIND found AS each
RETURN last(each.chain).id AS requester,
       sum(CASE size(each.chain) WHEN 2 THEN each.product ELSE 0.0 END) AS similarity,
       sum(CASE WHEN each.near THEN each.product / chains ELSE 0.0 END) AS implicit
ORDER BY similarity DESC, implicit DESC, requester
LIMIT $top
