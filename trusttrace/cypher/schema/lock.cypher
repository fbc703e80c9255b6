// Never committed: the write lock on this node is the point.
MATCH (lock:TrustTrace {id: 'lock'}) SET lock.held = true
