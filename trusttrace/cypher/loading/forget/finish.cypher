MATCH (tombstone:Forgotten) REMOVE tombstone.pending
