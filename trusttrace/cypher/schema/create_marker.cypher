MERGE (marker:TrustTrace {id: 'graph'}) ON CREATE SET marker.format_version = $version
REMOVE marker.missing_schema
MERGE (:TrustTrace {id: 'lock'})
