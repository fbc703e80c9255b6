// It reads every transaction. The bulk importer and earlier releases leave no notes.
MATCH ()-[t:TRANSACTED]->(w) WHERE t.load > $seen_load
RETURN collect(DISTINCT w.id) AS ids
