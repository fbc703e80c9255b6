// The id stays in `pending` only until the erasure is through, so that a later job can finish it.
UNWIND $rows AS row
MERGE (tombstone:Forgotten {hash: row.hash})
SET tombstone.salt = row.salt, tombstone.pending = row.pending,
    tombstone.roles = [role IN coalesce(tombstone.roles, []) WHERE role <> row.role] + row.role
