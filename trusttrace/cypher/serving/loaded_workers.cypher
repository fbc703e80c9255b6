// It reads every transaction. A release whose runs keep no model leaves no notes either.
MATCH ()-[t:TRANSACTED]->(w) WHERE t.load > $seen_load
RETURN collect(DISTINCT w.id) AS ids
