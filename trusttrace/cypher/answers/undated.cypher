// An answer with no time belongs to the batch of its load.
MATCH ()-[a:ANSWERED]->() WHERE a.time IS NULL
RETURN a.load AS load, collect(a.key) AS keys
