// A list for each property, since maps and datetimes are slow to send and to decode.
UNWIND $nodes AS node
MATCH (r) WHERE id(r) = node
MATCH (r)-[t:TRANSACTED]->(w)
WITH collect(r.id) AS requester, collect(w.id) AS worker, collect(t) AS edges, collect(DISTINCT keys(t)) AS layouts
WITH requester, worker, edges,
     reduce(names = [], layout IN layouts | names + [name IN layout WHERE NOT name IN names]) AS names
WITH requester, worker, names, [name IN names | [t IN edges | t[name]]] AS columns
RETURN requester, worker, names, [cells IN columns |
  CASE WHEN all(cell IN cells WHERE cell IS :: ZONED DATETIME)
       THEN {microseconds: [cell IN cells | cell.epochSeconds * 1000000 + cell.microsecond]}
       ELSE {cells: cells} END
] AS columns
