MERGE (marker:TrustTrace {id: 'graph'}) ON CREATE SET marker.format_version = $version
MERGE (:TrustTrace {id: 'lock'})
