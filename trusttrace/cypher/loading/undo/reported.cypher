MATCH (load:Load {id: $load})
REMOVE load.unreported
WITH load WHERE load.outcome = 'cut short'
DELETE load
