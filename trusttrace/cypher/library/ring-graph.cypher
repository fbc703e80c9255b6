// What does this ring look like?
// Its members and the edges between them, best seen as a graph.
// $ring: the ring's id
MATCH (ring:Ring {id: $ring})<-[:IN_RING]-(r:Requester)-[t:TRUSTS|DISTRUSTS]->(w:Worker)-[:IN_RING]->(ring)
RETURN r, t, w
