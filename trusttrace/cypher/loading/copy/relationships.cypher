// A hundred to a record, and the times of work as text: the driver is slow at each record and at each datetime.
MATCH ()-[edge]->()
WITH coalesce(max(id(edge)), -1) AS last
UNWIND range(0, last, 100) AS first
CALL (first) {
  UNWIND range(first, first + 99) AS number
  MATCH (start)-[edge]->(end) WHERE id(edge) = number
  WITH start, end, edge,
       [time IN [edge.time, edge.decided_at] |
        CASE WHEN time IS :: ZONED DATETIME NOT NULL THEN {datetime: toString(time)} ELSE time END] AS times
  RETURN collect([id(start), id(end), type(edge), edge {.*, time: times[0], decided_at: times[1]}]) AS edges
}
RETURN edges
