CALL () {
  UNWIND $loads AS row
  MATCH (load:Load {id: row.id})
  SET load.versions = row.versions, load.outcome = row.outcome
  REMOVE load.digests, load.fingerprints
}
MATCH (marker:TrustTrace {id: 'graph'})
SET marker.format_version = 2
