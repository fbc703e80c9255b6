MATCH (journal:Superseded {run: $run, role: $side})
RETURN journal.ids AS ids, journal.rows AS rows
