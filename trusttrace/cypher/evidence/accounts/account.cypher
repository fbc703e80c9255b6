MATCH (n:Identity {id: $id})
RETURN properties(n) AS node, EXISTS { (n)-[:IN_RING]->() } AS is_member,
       EXISTS { MATCH (twin:Worker {id: $id}) WHERE twin <> n }
         OR EXISTS { MATCH (twin:Requester {id: $id}) WHERE twin <> n } AS has_twin
