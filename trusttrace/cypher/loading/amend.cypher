MATCH (load:Load {id: $load}) SET load += $properties
