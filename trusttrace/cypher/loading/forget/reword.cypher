UNWIND $rows AS row
CALL (row) { MATCH (holder) WHERE row.is_node AND elementId(holder) = row.element SET holder += row.properties }
CALL (row) { MATCH ()-[holder]->() WHERE NOT row.is_node AND elementId(holder) = row.element SET holder += row.properties }
