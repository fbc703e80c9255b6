// Only the one writer runs this, so any run still marked as running is dead.
MATCH (run:Run {outcome: 'running'}) SET run.outcome = 'interrupted'
