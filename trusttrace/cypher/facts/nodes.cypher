// Internal ids travel faster than text, and are used only within one export.
MATCH (n:Identity)
RETURN collect(n.id) AS ids, collect(id(n)) AS nodes, collect(COUNT { (n)-[:TRANSACTED]-() }) AS sizes
