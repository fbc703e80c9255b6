// The id stays in `pending` only until the erasure is through, so that a later job can finish it.
MERGE (tombstone:Forgotten {hash: $hash})
SET tombstone.salt = $salt, tombstone.pending = $id, tombstone.roles = $roles
