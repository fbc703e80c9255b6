// The rows that a run is about to replace, kept until it is published.
CREATE (:Superseded {run: $run, role: $side, ids: $ids, rows: $before})
