MATCH (load:Load {id: $load}) DELETE load
