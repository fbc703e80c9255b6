MATCH (tombstone:Forgotten {hash: $hash}) REMOVE tombstone.pending
