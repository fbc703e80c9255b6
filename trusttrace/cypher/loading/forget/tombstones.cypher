MATCH (tombstone:Forgotten)
RETURN tombstone.salt AS salt, tombstone.hash AS hash, tombstone.pending AS pending, tombstone.roles AS roles
