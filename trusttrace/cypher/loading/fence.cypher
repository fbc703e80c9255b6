// Locks a node until commit. A new writer runs it too, and so waits for a dead one's last batch.
MATCH (marker:TrustTrace {id: 'graph'}) SET marker.fence = true REMOVE marker.fence
